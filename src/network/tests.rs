//! Two ends on a line in memory, and what a damaged line or stream can do to them.
//!
//! `TERCIO_FUZZ=100` has the fuzzing tests try a hundred times as much.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use ggrs::{Message, NonBlockingSocket};
use miniz_oxide::deflate::compress_to_vec;

use super::exchange::Exchange;
use super::guard::{Body, Packet, recast};
use super::note::{Note, Reader};
use super::{Ending, Network, Status, rights};
use crate::formation::{Formation, Ink, Picture, Shape};
use crate::math::chance;
use crate::scenario::{Scenario, Simulation};
use crate::sim::{self, Approach, Clock, Command, Deployment, Drill, Move, Simulator, Task, UnitId, Units};

const FIELD: &str = "version = 1\nmap.size = [80, 60]\n\
    group = [{ name = 'blue', team = 1, count = 30, at = [15, 30] }, { name = 'red', team = 2, count = 30, at = [65, 30] }]";

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 += 1;
        (f64::from(chance(&[self.0])) * limit as f64) as usize
    }

    fn damage(&mut self, bytes: &mut Vec<u8>) {
        for _ in 0..=self.below(4) {
            let at = self.below(bytes.len());
            let byte = [0, 1, 0x7f, 0x80, 0xff, self.below(256) as u8][self.below(6)];
            match self.below(8) {
                0 => bytes.truncate(at),
                1 => _ = bytes.splice(at..at, [0xff; 4]),
                2 => bytes.insert(at, byte),
                _ => bytes.get_mut(at).into_iter().for_each(|old| *old = byte),
            }
        }
    }
}

fn rounds(usual: u64) -> u64 {
    usual * std::env::var("TERCIO_FUZZ").ok().and_then(|times| times.parse().ok()).unwrap_or(1)
}

/// Each packet with its sender, and the poll of the receiver's at which it arrives.
type Post = Arc<Mutex<VecDeque<(u8, u32, Vec<u8>)>>>;

/// One end of a line that takes so many polls, and loses so many packets in a hundred.
struct Wire {
    number: u8,
    posts: [Post; 2],
    polls: u32,
    faults: [u32; 2],
    dice: Dice,
}

fn line(seed: u64, faults: [u32; 2]) -> [Wire; 2] {
    let posts = <[Post; 2]>::default();
    [0, 1].map(|number| Wire {
        number,
        posts: posts.clone(),
        polls: 0,
        faults,
        dice: Dice(seed << 32 | u64::from(number) << 31),
    })
}

impl NonBlockingSocket<u8> for Wire {
    fn send_to(&mut self, message: &Message, &to: &u8) {
        let [lag, lost] = self.faults;
        let packet = postcard::to_allocvec(message).unwrap();
        assert!(packet.len() <= 1390, "a packet of {} bytes", packet.len());
        if self.dice.below(100) >= lost as usize {
            self.posts[usize::from(to)].lock().unwrap().push_back((self.number, self.polls + lag, packet));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, Message)> {
        self.polls += 1;
        let mut post = self.posts[usize::from(self.number)].lock().unwrap();
        let due = std::iter::from_fn(|| post.pop_front_if(|(_, poll, _)| *poll <= self.polls));
        due.filter_map(|(from, _, packet)| Some((from, postcard::from_bytes(&packet).ok()?))).collect()
    }
}

struct Game([Simulation; 2]);

impl Game {
    fn on([host, guest]: [Wire; 2], texts: [&str; 2], ticks: u32) -> Self {
        let mut ends = texts.map(|text| Simulation::new(&Scenario::parse(text, "").unwrap()).unwrap());
        for (end, network) in ends.iter_mut().zip([Network::host_on(host, [1, 2]), Network::join_on(guest, 0, [1, 2])])
        {
            end.world_mut().resource_mut::<Clock>().set_limit(Some(ticks));
            end.world_mut().resource_mut::<Simulator>().set_recording(true);
            end.world_mut().insert_resource(network);
        }
        Self(ends)
    }

    fn status(&self, end: usize) -> Status {
        self.0[end].world().resource::<Network>().status().clone()
    }

    #[track_caller]
    fn until(&mut self, is_reached: impl Fn(&Self) -> bool) -> &mut Self {
        let began = Instant::now();
        while !is_reached(self) {
            assert!(began.elapsed() < Duration::from_secs(120), "it hangs: {:?}", self.status(0));
            self.0.iter_mut().for_each(|end| Network::update(end.world_mut()));
            std::thread::sleep(Duration::from_millis(5));
        }
        self
    }

    fn at_tick(&mut self, tick: u32) -> &mut Self {
        self.until(|game| game.0.iter().all(|end| end.ticks() >= tick))
    }

    fn endings(&mut self) -> [Status; 2] {
        self.until(|game| (0..2).all(|end| matches!(game.status(end), Status::Ended(_))));
        [0, 1].map(|end| self.status(end))
    }

    fn send(&mut self, end: usize, command: Command) -> crate::files::Result<()> {
        self.0[end]
            .world_mut()
            .resource_scope::<Network, _>(|world, mut network| network.send(Simulator::state_of(world), command))
    }
}

fn group(name: &str) -> Units {
    Units::Groups(vec![name.into()])
}

fn noise(side: u32) -> Picture {
    let pixel = |x: u32, y: u32| {
        image::Rgba(
            [0, 1, 2, 3]
                .map(|channel| if channel == 3 { 255 } else { (255.0 * chance(&[x.into(), y.into(), channel])) as u8 }),
        )
    };
    Picture::from_pixels(image::RgbaImage::from_fn(side, side, pixel), Ink::Alpha).unwrap()
}

#[test]
fn both_ends_and_their_recordings_agree_on_a_bad_line() {
    let mut game = Game::on(line(1, [20, 10]), [FIELD; 2], 150);
    for tick in (5..60).step_by(5) {
        game.at_tick(tick).send(0, Command::order(group("blue"), Move::to(Vec2::new(15.0, tick as f32)))).unwrap();
        game.send(1, Command::deploy(group("red"), Deployment::to(Vec2::new(50.0, tick as f32)))).unwrap();
    }
    game.send(1, Command::order(group("red"), Move::to(Vec2::new(50.0, 30.0)).formation(noise(16)))).unwrap();
    assert_eq!(game.endings(), [Ending::Finished, Ending::Finished].map(Status::Ended));
    assert_eq!(sim::checksum(game.0[0].world()), sim::checksum(game.0[1].world()));
    for end in &mut game.0 {
        let (commands, ticks) = end.world_mut().resource_mut::<Network>().take_recording().unwrap();
        assert_eq!((commands.iter().filter(|(_, command)| command.as_order().is_some()).count(), ticks), (23, 150));
        let mut replay = Simulation::new(&Scenario::parse(FIELD, "").unwrap().replayed(commands, ticks)).unwrap();
        replay.run(ticks).unwrap();
        assert_eq!(replay.summary().hash, end.summary().hash);
    }
}

#[test]
fn either_player_pauses_both_and_one_who_leaves_is_missed() {
    let mut game = Game::on(line(2, [4, 0]), [FIELD; 2], 9000);
    let is_paused = |game: &Game| game.0.iter().all(|end| end.world().resource::<Clock>().paused);
    game.at_tick(10).0[1].world_mut().resource_mut::<Clock>().paused = true;
    let tick = game.until(|game| is_paused(game) && game.0[0].ticks() == game.0[1].ticks()).0[0].ticks();
    game.0[0].world_mut().resource_mut::<Clock>().paused = false;
    game.at_tick(tick + 10).0[1].world_mut().remove_resource::<Network>();
    assert_eq!(game.until(|game| game.status(0) != Status::Playing).status(0), Status::Ended(Ending::Left));
}

#[test]
fn another_start_is_refused_and_a_desync_puts_both_ends_at_one_tick() {
    let mut game = Game::on(line(3, [0; 2]), [FIELD, &FIELD.replace("65", "64")], 60);
    assert!(game.endings().iter().all(|status| matches!(status, Status::Ended(Ending::OtherScenario(_)))));
    assert_eq!(game.0[0].ticks(), 0);
    let mut game = Game::on(line(3, [0; 2]), [FIELD; 2], 9000);
    let error = game.at_tick(35).send(1, Command::order(group("blue"), Task::Stop)).unwrap_err();
    assert_eq!(error.to_string(), "`blue` is of team 1, and this player commands team 2");
    assert!(game.send(1, Command::Remove(group("red"))).is_err());
    sim::apply_now(game.0[1].world_mut(), Command::Remove(group("blue"))).unwrap();
    assert_eq!(game.endings(), [Ending::Desync(60), Ending::Desync(60)].map(Status::Ended));
    assert_eq!(game.0.each_ref().map(Simulation::ticks), [60, 60]);
}

#[test]
fn a_guest_with_another_game_is_offered_the_hosts() {
    let positions: Vec<_> = (0..900).map(|index| [1.0 + 70.0 * chance(&[index]), 1.0 + 0.06 * index as f32]).collect();
    let own = FIELD.replace("count = 30, at = [15, 30]", &format!("positions = {positions:?}"));
    let scenario = Scenario::parse(&own, "").unwrap();
    let mut game = Game::on(line(4, [8, 10]), [&own, FIELD], 60);
    let host = game.0[0].world_mut().remove_resource::<Network>().unwrap();
    game.0[0].world_mut().insert_resource(host.offering(scenario.file_for_a_guest().unwrap()));
    game.until(|game| game.0[1].world().resource::<Network>().is_closed());
    let offered = game.0[1].world().resource::<Network>().offered().unwrap();
    assert_eq!(Scenario::parse(offered, "").unwrap().digest(), scenario.digest());
    assert_eq!(Scenario::open("battle").unwrap().file_for_a_guest(), None);
}

#[test]
fn selections_and_pictures_are_sent_in_few_bytes() {
    let bytes = |command, ids: Vec<u32>| Note::of(command, &ids.into_iter().map(UnitId).collect::<Vec<_>>()).to_bytes();
    let stop = || Command::order(Units::All, Task::Stop);
    assert!(bytes(stop(), (0..100_000).collect()).unwrap().len() < 200);
    assert!(bytes(stop(), (0..10_000).filter(|&id| chance(&[id.into()]) < 0.5).collect()).unwrap().len() < 1700);
    assert!(bytes(stop(), (0..300_000).collect()).unwrap_err().to_string().contains("limit of 256 KiB"));
    let mut drill = Drill::of(noise(700));
    drill.tint = true;
    assert!(bytes(Command::Drill { units: Units::All, drill }, vec![1]).unwrap().len() < 24 << 10);
}

fn framed(plain: &[u8]) -> Vec<u8> {
    let packed = compress_to_vec(plain, 1);
    [&(packed.len() as u32).to_le_bytes()[..], &packed].concat()
}

#[test]
fn a_note_that_would_unpack_to_much_is_refused() {
    let blank = Picture::from_pixels(image::RgbaImage::from_pixel(1100, 1000, image::Rgba([0, 0, 0, 255])), Ink::Alpha)
        .unwrap();
    let command = Command::Drill { units: Units::All, drill: Drill::of(blank) }.into();
    let picture = postcard::to_allocvec(&Note::Command { command, steps: Vec::new() }).unwrap();
    for stream in [framed(&picture), framed(&vec![0; 1 << 20]), vec![0xff; 4]] {
        assert_eq!(Reader::default().read(&stream), None);
    }
}

#[test]
fn fuzzed_notes_never_panic_or_touch_the_other_side() {
    let to = Move::to(Vec2::new(60.0, 10.0));
    let commands = [
        Command::order(Units::All, to.clone().formation(Formation::Ranks(3)).facing(9.0).spacing(2.0)),
        Command::queued(
            Units::All,
            Task::Patrol(to.clone().formation(Shape::Tercio).packed(), vec![Vec2::splat(50.0)]),
        ),
        Command::order(Units::All, to.clone().formation(Formation::Blocks { picture: noise(2), step: 1, scale: 1.0 })),
        Command::order(Units::All, to.formation(Formation::Curve(vec![Vec2::ZERO, Vec2::X]))),
        Command::order(Units::All, Task::Targets(vec![Vec2::splat(55.0); 3])),
        Command::order(Units::All, Task::Wander { points: vec![Vec2::splat(55.0)], pause: 1.0 }),
        Command::interrupt(Units::All, Approach::to(UnitId(35)).within(1.0)),
        Command::deploy(Units::All, sim::Aim::Line(vec![Vec2::splat(50.0), Vec2::splat(58.0)])),
        Command::deploy(Units::All, sim::Aim::Pursue(UnitId(40).into())),
        Command::Drill { units: Units::All, drill: Drill::of(Shape::Line) },
        Command::Enrol { units: Units::All, regiment: "blue".into() },
        Command::Unqueue { units: Units::All, first: 0, count: 1 },
        Command::Remove(Units::All),
    ];
    let notes = commands.map(|command| postcard::to_allocvec(&Note::of(command, &[30, 31, 33].map(UnitId))).unwrap());
    let mut applied = 0;
    for seed in 0..rounds(20) {
        let mut dice = Dice(seed << 32);
        let mut engine = crate::engine::Engine::from(
            Simulator::state_of(Simulation::new(&Scenario::parse(FIELD, "").unwrap()).unwrap().world()).clone(),
        );
        for _ in 0..300 {
            let mut plain = notes[dice.below(notes.len())].clone();
            dice.damage(&mut plain);
            let mut stream = framed(&plain);
            if dice.below(10) == 0 {
                dice.damage(&mut stream);
            }
            for command in Reader::default().read(&stream).iter().flatten().filter_map(Note::command) {
                applied +=
                    usize::from(rights::check(engine.state(), 2, &command).is_ok() && engine.apply(command).is_ok());
                engine.tick();
            }
        }
        let state = engine.state();
        let mut blue = state.units().filter(|unit| unit.settings.team == 1);
        assert!(blue.all(|unit| state.order_of(unit).command().is_none()) && state.unit_count() == 60);
    }
    assert!(applied > 100, "only {applied} got through");
}

#[test]
fn fuzzed_packets_never_panic_the_session() {
    for seed in 0..rounds(200) {
        let [host, guest] = line(seed, [seed as u32 % 7, 0]);
        let post = host.posts[0].clone();
        let mut ends = [Exchange::new(host, 0, Some(1)), Exchange::new(guest, 1, Some(0))];
        let mut dice = Dice(seed << 32);
        let mut play_a_round = |dice: &mut Dice| {
            let running = ends.iter_mut().filter_map(|end| end.poll().then_some(end));
            let heard = running.map(|end| {
                end.write(&[0, 0xa5, 0xff, dice.below(256) as u8][..dice.below(5)]);
                end.step().theirs.len()
            });
            heard.sum::<usize>()
        };
        // A forged acknowledgement soon stalls a session, so the damage begins in one that is known to run.
        assert!((0..100).map(|_| play_a_round(&mut dice)).sum::<usize>() > 10);
        for _ in 0..100 {
            for (_, _, packet) in post.lock().unwrap().iter_mut() {
                if dice.below(10) == 0 {
                    dice.damage(packet);
                }
            }
            play_a_round(&mut dice);
        }
    }
}

#[test]
fn a_stranger_is_not_heard_once_a_guest_has_joined() {
    let [host, guest] = line(5, [0; 2]);
    let post = host.posts[0].clone();
    let mut game = Game::on([host, guest], [FIELD; 2], 40);
    game.at_tick(5);
    let farewell = Body::Input {
        players: Vec::new(),
        is_farewell: true,
        first_frame: 0,
        acknowledged_frame: 0,
        packed: Vec::new(),
    };
    for body in [Body::SyncRequest(7), farewell] {
        let message: Message = recast(&Packet { magic: 1, body }).unwrap();
        post.lock().unwrap().push_back((9, 0, postcard::to_allocvec(&message).unwrap()));
    }
    assert_eq!(game.endings(), [Ending::Finished, Ending::Finished].map(Status::Ended));
}
