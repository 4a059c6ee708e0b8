//! A game's own resources through saves, as their types change from one of its releases to the next.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tercio::prelude::*;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Checkpoint, Clock, CommandRefused, SavedStateApp};

use crate::files::reopened;
use crate::host::Host;

#[derive(Resource, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Town<Stores> {
    gold: u32,
    stores: Stores,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Wood {
    wood: u32,
}

fn game<R: Resource + Default + Serialize + DeserializeOwned>() -> Host {
    let mut host = Host::with_walls(&[]);
    host.app.init_saved_state::<R>("town");
    host
}

fn rich_town() -> Host {
    let mut host = game::<Town<Wood>>();
    host.wait(1.0).world().insert_resource(Town { gold: 7, stores: Wood { wood: 3 } });
    host
}

fn through_bytes(host: &mut Host) -> Checkpoint {
    Checkpoint::from_bytes(&Checkpoint::capture(host.world()).to_bytes()).unwrap()
}

#[test]
fn fields_that_have_been_gained_take_their_defaults_and_the_rest_are_kept() {
    #[derive(Resource, Debug, PartialEq, Serialize, Deserialize)]
    struct Later {
        mayor: String,
        stores: Stores,
        gold: u32,
    }
    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Stores {
        stone: u32,
        wood: u32,
    }
    impl Default for Later {
        fn default() -> Self {
            Self { mayor: "nobody (yet)".into(), stores: default(), gold: 100 }
        }
    }
    let expected = Later { stores: Stores { stone: 0, wood: 3 }, gold: 7, ..default() };
    let [mut from_bytes, mut from_file] = [game::<Later>(), game::<Later>()];
    through_bytes(&mut rich_town()).try_restore(from_bytes.world()).unwrap();
    reopened(&Scenario::exact_save(rich_town().world(), "town")).restore(from_file.world()).unwrap();
    assert_eq!([from_bytes.world().resource::<Later>(), from_file.world().resource()], [&expected; 2]);
}

#[test]
fn one_that_cannot_be_read_fails_by_its_name_and_changes_nothing() {
    #[derive(Debug, Default, Serialize, Deserialize)]
    struct Renamed {
        timber: u32,
    }
    let checkpoint = through_bytes(&mut rich_town());
    let file = reopened(&Scenario::exact_save(rich_town().world(), "town"));
    for mut host in [game::<Town<String>>(), game::<Town<Renamed>>()] {
        let unit = host.spawn(Unit::default(), 5.0, 5.0);
        let world = host.wait(0.1).world();
        checkpoint.restore(world);
        let errors = [checkpoint.try_restore(world), file.restore(world), file.start(world)].map(Result::unwrap_err);
        assert!(errors.iter().all(|error| error.to_string().contains("`town`")), "{errors:?}");
        assert!(world.resource::<Clock>().tick() == 3 && world.get::<Body>(unit).is_some());
        assert_eq!(host.heard::<CommandRefused>()[0].error, errors[0]);
    }
}

#[test]
fn whatever_serde_can_say_comes_back() {
    #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
    struct Odd {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        absent: Option<u8>,
        unknown: Option<Option<u8>>,
        dice: u128,
        by_cell: BTreeMap<(i32, i32), f32>,
    }
    let odd = Odd { absent: None, unknown: Some(None), dice: u128::MAX, by_cell: [((1, -2), f32::INFINITY)].into() };
    let [mut host, mut later] = [game::<Town<Odd>>(), game::<Town<Odd>>()];
    host.world().insert_resource(Town { gold: 1, stores: odd.clone() });
    through_bytes(&mut host).restore(later.world());
    assert_eq!(later.world().resource::<Town<Odd>>().stores, odd);
}

#[test]
fn one_that_cannot_be_written_refuses_the_save_by_its_name() {
    let mut host = game::<Town<Option<Units>>>();
    host.world().insert_resource(Town { gold: 1, stores: Some(Units::Entities(Vec::new())) });
    let folder = tempfile::tempdir().unwrap();
    let error = Scenario::exact_save(host.world(), "town").save(folder.path().join("town.toml")).unwrap_err();
    assert!(error.to_string().contains("`town`") && folder.path().read_dir().unwrap().count() == 0, "{error}");
}

#[test]
fn a_program_that_does_not_know_a_resource_carries_it_to_its_own_save() {
    let mut other = Simulation::new(&reopened(&Scenario::exact_save(rich_town().world(), "town"))).unwrap();
    other.run(10).unwrap();
    let mut host = game::<Town<Wood>>();
    reopened(&Scenario::exact_save(other.world_mut(), "town")).restore(host.world()).unwrap();
    assert_eq!(host.world().resource::<Town<Wood>>().gold, 7);
}

#[test]
fn a_checkpoint_of_layout_3_gives_its_resource_to_the_same_type_and_fails_by_name_for_another() {
    let checkpoint = Checkpoint::from_bytes(include_bytes!("../saved/checkpoint-3.bin")).unwrap();
    let mut host = game::<Town<Wood>>();
    checkpoint.try_restore(host.world()).unwrap();
    assert_eq!(host.world().resource::<Town<Wood>>(), &Town { gold: 7, stores: Wood { wood: 3 } });
    for mut changed in [game::<Town<[u32; 2]>>(), game::<Town<()>>()] {
        assert!(checkpoint.try_restore(changed.world()).unwrap_err().to_string().contains("`town`"));
    }
}
