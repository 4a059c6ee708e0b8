//! Turns a record for each agent into a vector for each field, and back.

use fearless_simd::prelude::*;

use crate::crowd::layout::rows::BLOCK;

/// Turns a record of eight floats for each lane into a vector for each field.
#[inline(always)]
pub(in crate::crowd) fn gather<'a, S: Simd>(simd: S, record: impl Fn(usize) -> &'a [f32; 8]) -> [S::f32s; 8] {
    let lanes = S::f32s::LEN;
    let mut fields = [S::f32s::splat(simd, 0.0); 8];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2()
        && lanes == 8
    {
        for (field, vector) in fields.iter_mut().zip(avx2::gather(avx2, std::array::from_fn(record))) {
            *field = S::f32s::from_slice(simd, vector.as_slice());
        }
        return fields;
    }
    let mut records = [[0.0; 8]; BLOCK];
    for (lane, copy) in records[..lanes].iter_mut().enumerate() {
        *copy = *record(lane);
    }
    for (field, floats) in fields.iter_mut().zip(records.as_flattened().chunks_exact(lanes)) {
        *field = S::f32s::from_slice(simd, floats);
    }
    for _ in 0..3 {
        let before = fields;
        for i in 0..4 {
            (fields[i], fields[i + 4]) = before[2 * i].deinterleave(before[2 * i + 1]);
        }
    }
    fields
}

/// Writes each lane's values of four vectors together.
#[inline(always)]
pub(in crate::crowd) fn store_by_lane<S: Simd>([first, second, third, fourth]: [S::f32s; 4], lanes: &mut [[f32; 4]]) {
    let (a, b) = first.interleave(third);
    let (c, d) = second.interleave(fourth);
    let (a, c) = a.interleave(c);
    let (b, d) = b.interleave(d);
    let lanes = lanes[..S::f32s::LEN].as_flattened_mut();
    for (vector, out) in [a, c, b, d].iter().zip(lanes.chunks_exact_mut(S::f32s::LEN)) {
        vector.store_slice(out);
    }
}

/// AVX2 shuffles cheaply only within each half of a vector, which the portable operations cannot express.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    use fearless_simd::{Avx2, f32x4, f32x8, prelude::*};

    #[inline(always)]
    pub fn gather(avx2: Avx2, records: [&[f32; 8]; 8]) -> [f32x8<Avx2>; 8] {
        let mut fields = [f32x8::splat(avx2, 0.0); 8];
        for first in [0, 4] {
            let mut rows = [fields[0].into(); 4];
            for (lane, row) in rows.iter_mut().enumerate() {
                let low = f32x4::from_slice(avx2, &records[lane][first..first + 4]);
                let high = f32x4::from_slice(avx2, &records[lane + 4][first..first + 4]);
                *row = low.combine(high).into();
            }
            for (field, column) in fields[first..].iter_mut().zip(transpose_each_half(avx2, rows)) {
                *field = column.simd_into(avx2);
            }
        }
        fields
    }

    fearless_simd::kernel!(
        #[inline]
        fn transpose_each_half(avx2: Avx2, rows: [__m256; 4]) -> [__m256; 4] {
            const LOW_PAIRS: i32 = 0b01_00_01_00;
            const HIGH_PAIRS: i32 = 0b11_10_11_10;
            let low = [_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])];
            let high = [_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])];
            [
                _mm256_shuffle_ps::<LOW_PAIRS>(low[0], low[1]),
                _mm256_shuffle_ps::<HIGH_PAIRS>(low[0], low[1]),
                _mm256_shuffle_ps::<LOW_PAIRS>(high[0], high[1]),
                _mm256_shuffle_ps::<HIGH_PAIRS>(high[0], high[1]),
            ]
        }
    );
}
