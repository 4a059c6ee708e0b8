//! Bevy panics without a display or a graphics adapter, so this looks for both first.

use crate::app::Adapter;
use tercio::error::{Error, Result};
use tercio::game::Quality;

pub(crate) fn probe() -> Result<Adapter> {
    #[cfg(target_os = "linux")]
    probe_x11()?;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let adapter = bevy::tasks::block_on(
        instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }),
    );
    let hint = if cfg!(target_os = "linux") { " (Mesa's Vulkan drivers include one that needs no GPU)" } else { "" };
    let info = adapter.map_err(|_| Error::new(format!("there is no usable graphics adapter{hint}")))?.get_info();
    let quality = match info.device_type {
        wgpu::DeviceType::Cpu => Quality::Low,
        wgpu::DeviceType::DiscreteGpu => Quality::High,
        _ => Quality::Medium,
    };
    Ok(Adapter { name: info.name, quality, is_software: info.device_type == wgpu::DeviceType::Cpu })
}

#[cfg(target_os = "linux")]
fn probe_x11() -> Result<()> {
    // A bare X server resets whenever its last client leaves. So try again if one is at it, and never hang up.
    let retry = |_| {
        std::thread::sleep(std::time::Duration::from_millis(200));
        x11rb::connect(None)
    };
    let connection = x11rb::connect(None).or_else(retry).or_else(retry);
    std::mem::forget(connection.map_err(|cause| Error::new(format!("there is no display ({cause})")))?);
    let libraries = [
        ("libX11", x11_dl::xlib::Xlib::open().is_ok()),
        ("libX11-xcb", x11_dl::xlib_xcb::Xlib_xcb::open().is_ok()),
        ("libXcursor", x11_dl::xcursor::Xcursor::open().is_ok()),
        ("libXi", x11_dl::xinput2::XInput2::open().is_ok()),
        ("libxkbcommon-x11", xkbcommon_dl::x11::xkbcommon_x11_option().is_some()),
    ];
    libraries
        .iter()
        .find(|(_, found)| !found)
        .map_or(Ok(()), |(name, _)| Err(Error::new(format!("the display needs {name}, which is not installed"))))
}
