//! The fighters by number, in pages, so that those who have come and gone take neither room nor time.

use serde::{Deserialize, Serialize};

use crate::sim::UnitId;

const PAGE_FIGHTERS: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub(super) struct Fighter {
    /// Its place among the battle's companies.
    pub company: u32,
    pub health: f32,
    /// When it can next strike.
    pub ready_tick: u32,
    /// When it next looks round.
    pub look_tick: u32,
    /// The tick since which a rider has been at a gallop.
    pub gallop_tick: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(into = "Columns", try_from = "Columns")]
pub(super) struct Fighters(Vec<Option<Box<[Option<Fighter>; PAGE_FIGHTERS]>>>);

#[inline]
fn page_and_line(id: UnitId) -> (usize, usize) {
    (id.0 as usize / PAGE_FIGHTERS, id.0 as usize % PAGE_FIGHTERS)
}

impl Fighters {
    #[inline]
    pub fn get(&self, id: UnitId) -> Option<&Fighter> {
        let (page, line) = page_and_line(id);
        self.0.get(page)?.as_ref()?[line].as_ref()
    }

    pub fn get_mut(&mut self, id: UnitId) -> Option<&mut Fighter> {
        self.slot(id)?.as_mut()
    }

    pub fn insert(&mut self, id: UnitId, fighter: Fighter) {
        let (page, line) = page_and_line(id);
        self.0.resize(self.0.len().max(page + 1), None);
        self.0[page].get_or_insert_with(|| Box::new([None; PAGE_FIGHTERS]))[line] = Some(fighter);
    }

    pub fn remove(&mut self, id: UnitId) -> Option<Fighter> {
        self.slot(id)?.take()
    }

    pub fn free_empty_pages(&mut self) {
        for page in &mut self.0 {
            page.take_if(|page| page.iter().all(Option::is_none));
        }
    }

    /// By number.
    pub fn iter(&self) -> impl Iterator<Item = (UnitId, &Fighter)> {
        let pages = self.0.iter().enumerate().filter_map(|(index, page)| Some((index * PAGE_FIGHTERS, page.as_ref()?)));
        pages.flat_map(|(first, page)| {
            (first..).zip(page.iter()).filter_map(|(number, fighter)| Some((UnitId(number as u32), fighter.as_ref()?)))
        })
    }

    /// Has the fighters of a company look round by a tick.
    pub fn alert(&mut self, company: u32, tick: u32) {
        let all = self.0.iter_mut().flatten().flat_map(|page| page.iter_mut().flatten());
        all.filter(|fighter| fighter.company == company)
            .for_each(|fighter| fighter.look_tick = fighter.look_tick.min(tick));
    }

    fn slot(&mut self, id: UnitId) -> Option<&mut Option<Fighter>> {
        let (page, line) = page_and_line(id);
        Some(&mut self.0.get_mut(page)?.as_mut()?[line])
    }
}

/// The fighters as a save has them. Columns name each field once, and not once for each fighter.
#[derive(Serialize, Deserialize)]
struct Columns {
    number: Vec<u32>,
    #[serde(alias = "regiment")]
    company: Vec<u32>,
    health: Vec<f32>,
    ready_tick: Vec<u32>,
    look_tick: Vec<u32>,
    /// Few are at a gallop, so these go by number.
    #[serde(default)]
    gallop_tick: Vec<(u32, u32)>,
}

impl From<Fighters> for Columns {
    fn from(fighters: Fighters) -> Self {
        let rows = fighters.iter().map(|(id, row)| (id.0, row.company, row.health, row.ready_tick, row.look_tick));
        let (number, company, health, ready_tick, look_tick) = rows.collect();
        let gallop_tick = fighters.iter().filter_map(|(id, row)| Some((id.0, row.gallop_tick?))).collect();
        Self { number, company, health, ready_tick, look_tick, gallop_tick }
    }
}

impl TryFrom<Columns> for Fighters {
    type Error = &'static str;

    fn try_from(columns: Columns) -> Result<Self, Self::Error> {
        let Columns { number, company, health, ready_tick, look_tick, gallop_tick } = columns;
        if [company.len(), health.len(), ready_tick.len(), look_tick.len()] != [number.len(); 4] {
            return Err("the columns of `fighters` differ in length");
        }
        let mut fighters = Self::default();
        for (row, number) in number.into_iter().enumerate() {
            let fighter = Fighter {
                company: company[row],
                health: health[row],
                ready_tick: ready_tick[row],
                look_tick: look_tick[row],
                gallop_tick: None,
            };
            fighters.insert(UnitId(number), fighter);
        }
        for (number, tick) in gallop_tick {
            fighters.get_mut(UnitId(number)).into_iter().for_each(|fighter| fighter.gallop_tick = Some(tick));
        }
        Ok(fighters)
    }
}
