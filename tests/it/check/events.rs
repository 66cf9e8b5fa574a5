//! A map's events: warps, triggers, objects and sprites.

use serde_json::{Value, json};

use super::{codes, report, with_script};
use crate::support::Tree;

const NONE: [&str; 0] = [];
const CAFE_EVENTS: &str = "res/field/events/events_saltmarsh_cafe.json";
const TOWN_EVENTS: &str = "res/field/events/events_saltmarsh_town.json";
const MAPS: &str = "include/data/map_headers.h";

fn edit(tree: &Tree, path: &str, change: impl FnOnce(&mut Value)) {
    let mut events: Value = serde_json::from_str(&tree.text(path)).unwrap();
    change(&mut events);
    tree.write(path, serde_json::to_string_pretty(&events).unwrap());
}

fn give_field(tree: &Tree, map: &str, field: &str) {
    tree.replace(MAPS, &format!("[MAP_HEADER_{map}] = {{"), &format!("[MAP_HEADER_{map}] = {{ {field},"));
}

/// The café has the western of two cells, and the lighthouse the eastern.
fn with_matrix(script: &str) -> Tree {
    let tree = with_script(script);
    let owners = ["MAP_HEADER_SALTMARSH_CAFE", "MAP_HEADER_LIGHTHOUSE"];
    tree.write("res/field/matrices/coast.json", json!({ "headers": [owners], "maps": [["A", "B"]] }).to_string());
    give_field(&tree, "SALTMARSH_CAFE", ".mapMatrixID = coast");
    tree
}

fn warp(x: u16, map: impl Into<Value>, index: u16) -> Value {
    json!({ "x": x, "z": 3, "dest_header_id": map.into(), "dest_warp_id": index })
}

#[test]
fn a_warp_leads_to_a_warp_of_a_map() {
    let tree = with_matrix("End");
    edit(&tree, TOWN_EVENTS, |events| events["warp_events"] = json!([warp(1, "MAP_HEADER_SALTMARSH_CAFE", 0)]));
    let town = "MAP_HEADER_SALTMARSH_TOWN";
    edit(&tree, CAFE_EVENTS, |events| events["warp_events"] = json!([warp(31, town, 0), warp(2, 4095, 256)]));
    assert_eq!(codes(&tree), NONE);
    edit(&tree, CAFE_EVENTS, |events| {
        events["warp_events"] = json!([warp(1, town, 1), warp(2, 5, 0), warp(32, town, 0)])
    });
    insta::assert_snapshot!(report(&tree));
}

#[test]
fn a_script_warps_to_a_tile_of_the_map_that_it_names() {
    for (arguments, expected) in [
        ("MAP_HEADER_SALTMARSH_CAFE, 31, 31", None),
        ("MAP_HEADER_SALTMARSH_CAFE, VAR_RESULT, 3", None),
        ("MAP_HEADER_BOATHOUSE, 500, 3", None),
        ("MAP_HEADER_SALTMARSH_CAFE, 3, 32", Some("wrong-map")),
        ("MAP_HEADER_COUNT, 3, 3", Some("missing-warp")),
    ] {
        let tree = with_matrix(&format!("Warp {arguments}, DIR_SOUTH|End"));
        assert_eq!(codes(&tree), expected.as_slice(), "{arguments}");
    }
    insta::assert_snapshot!(report(&with_matrix("Warp MAP_HEADER_SALTMARSH_CAFE, 32, 3, DIR_SOUTH|End")));
}

#[test]
fn a_matrix_can_be_binary_and_known_by_its_number() {
    let tree = with_script("Warp MAP_HEADER_SALTMARSH_CAFE, 32, 3, DIR_SOUTH|End");
    give_field(&tree, "SALTMARSH_CAFE", ".mapMatrixID = 0x1");
    tree.write("rotom.toml", "maps.matrices = \"grids/{name}.bin\"\n");
    tree.write("grids/0.bin", []).write("grids/1.bin", [2, 1, 1, 0, 1, b'm', 1, 0, 2, 0]);
    tree.ok(&["check"]).says("belongs to MAP_HEADER_LIGHTHOUSE");
    tree.write("grids/1.bin", [2, 1, 1, 0, 1, b'm', 1]);
    assert_eq!(codes(&tree), NONE);
}

#[test]
fn a_trigger_can_fire() {
    let trigger = |x: u16, width: u16, variable: Value, value: u16| json!({ "script": 1, "x": x, "z": 3, "width": width, "length": 1, "var": variable, "value": value });
    let tree = with_matrix("End");
    let sound = [trigger(1, 3, json!(0x4001), 0), trigger(3, 2, json!(0x4001), 0), trigger(31, 2, json!("0"), 0)];
    edit(&tree, CAFE_EVENTS, |events| events["coord_events"] = json!(sound));
    assert_eq!(codes(&tree), NONE);
    let faulty = [
        trigger(1, 3, json!("FLAG_MET_HARBOR_MASTER"), 0),
        trigger(1, 3, json!("VAR_RESULT"), 0),
        trigger(1, 0, json!(0x4002), 0),
        trigger(1, 3, json!(0x4001), 0),
        trigger(2, 2, json!(0x4001), 0),
        trigger(32, 2, json!(0x4001), 0),
    ];
    edit(&tree, CAFE_EVENTS, |events| events["coord_events"] = json!(faulty));
    insta::assert_snapshot!(report(&tree));
}

#[test]
fn a_script_names_objects_of_the_map_that_it_is_on() {
    let leave = "Warp MAP_HEADER_LIGHTHOUSE, 3, 3, DIR_SOUTH";
    for (script, findings) in [
        ("RemoveObject 1|RemoveObject 255|RemoveObject VAR_LAST_TALKED|End".to_owned(), 0),
        ("RemoveObject 2|End".to_owned(), 1),
        (format!("{leave}|RemoveObject 4|End"), 0),
        (format!("RemoveObject 4|{leave}|End"), 1),
        (format!("{leave}|RemoveObject 5|End"), 1),
        ("Warp VAR_RESULT, 3, 3, DIR_SOUTH|RemoveObject 4|End".to_owned(), 0),
    ] {
        let tree = with_script(&script);
        edit(&tree, "res/field/events/events_lighthouse.json", |events| {
            events["object_events"].as_array_mut().unwrap().resize(5, json!({ "script": 0 }));
        });
        assert_eq!(codes(&tree), vec!["missing-object"; findings], "{script}");
    }
    let tree = with_script("LockObject 9|End");
    insta::assert_snapshot!(report(&tree));
    tree.write("rotom.toml", "maps.engine_objects = [\"9\", \"255\"]\n");
    assert_eq!(codes(&tree), NONE);
}

#[test]
fn a_shared_script_names_an_object_that_some_map_has() {
    const COMMON: &str = "res/field/scripts/scripts_common.s";
    for (object, findings) in [(0, 0), (253, 1)] {
        let tree = Tree::fixture("platinum");
        let script = tree.text(COMMON);
        tree.write(
            COMMON,
            script.replacen("    ReturnCommonScript", &format!("    LockObject {object}\n    ReturnCommonScript"), 1),
        );
        assert_eq!(codes(&tree), vec!["missing-object"; findings]);
    }
}

#[test]
fn an_object_is_added_with_its_flag_clear() {
    let with_hidden = |script: &str| {
        let tree = with_script(script);
        edit(&tree, CAFE_EVENTS, |events| events["object_events"][1]["hidden_flag"] = json!(40));
        tree
    };
    for (script, findings) in [
        ("ClearFlag 40|AddObject 1|End", 0),
        ("Call Show|AddObject 1|End|Show:|ClearFlag 40|Return", 0),
        ("AddObject 0|End", 0),
        ("AddObject 1|End", 1),
        ("ClearFlag 41|AddObject 1|ClearFlag 40|End", 1),
        ("ClearFlag 40|SetFlag 40|AddObject 1|End", 1),
    ] {
        assert_eq!(codes(&with_hidden(script)), vec!["hidden-object"; findings], "{script}");
    }
    insta::assert_snapshot!(report(&with_hidden("ClearFlag 40|AddObject 1|RemoveObject 1|AddObject 1|End")));
}

/// An archive of one file.
fn archive(member: &[u8]) -> Vec<u8> {
    let size = u32::try_from(member.len()).unwrap();
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let header = words(&[0x0100_FFFE, 60 + size, 0x0003_0010]);
    let (table, names) = (words(&[20, 1, 0, size]), words(&[16, 4, 0x0001_0000]));
    [b"NARC", &header[..], b"BTAF", &table, b"BTNF", &names, b"GMIF", &words(&[8 + size]), member].concat()
}

#[test]
fn a_map_has_room_for_so_many_sprites_and_events() {
    let tree = with_script("End");
    give_field(&tree, "SALTMARSH_CAFE", ".preloadedMapObjectsArchiveID = 0");
    tree.write("res/prebuilt/fielddata/mm_list/move_model_list.narc", archive(&[1, 0, 2, 0, 3, 0, 0xFF, 0xFF]));
    let with_sprites = |sprites: &[u16]| {
        let objects = sprites.iter().map(|sprite| json!({ "graphics_id": sprite, "script": 0 }));
        edit(&tree, CAFE_EVENTS, |events| events["object_events"] = objects.collect());
        codes(&tree)
    };
    // Three are loaded with the map, and one is the player's. A signpost needs none, and each bed of berries one.
    let (signpost, berries) = (91, 100);
    let full = Vec::from_iter((2..=26).chain([26, signpost, berries, berries]));
    assert_eq!(with_sprites(&full), NONE);
    assert_eq!(with_sprites(&[&full[..], &[27]].concat()), ["too-many-sprites"]);
    let too_many_sprites = report(&tree);
    assert_eq!(with_sprites(&[1; 63]), NONE);
    assert_eq!(with_sprites(&[1; 64]), ["too-many-events"]);
    insta::assert_snapshot!(too_many_sprites + &report(&tree));
}

#[test]
fn heartgold_has_its_own_names_for_the_fields() {
    const EVENTS: &str = "files/fielddata/eventdata/zone_event/000_T01.json";
    let tree = Tree::fixture("heartgold");
    edit(&tree, EVENTS, |events| {
        events["warps"] = json!([{ "x": 1, "z": 1, "header": "MAP_CIDER_PRESS", "anchor": 7 }]);
        events["coords"] = json!([{ "x": 1, "z": 1, "w": 1, "h": 1, "var": "3 + 4", "val": 1 }]);
    });
    let mut found = codes(&tree);
    found.sort();
    assert_eq!(found, ["dead-trigger", "missing-warp"]);
}

#[test]
fn an_older_heartgold_gives_the_row_as_y() {
    let tree = Tree::fixture("heartgold");
    let field = ".matrixId = NARC_map_matrix_village_bin,";
    tree.replace("src/data/map_headers.h", "[MAP_CIDER_VILLAGE] = {", &format!("[MAP_CIDER_VILLAGE] = {{ {field}"));
    tree.write("files/fielddata/mapmatrix/map_matrix/village.bin", [1, 1, 0, 0, 0]);
    edit(&tree, "files/fielddata/eventdata/zone_event/000_T01.json", |events| {
        events["warps"] = json!([{ "x": 1, "y": 1, "z": 40 }]);
    });
    assert_eq!(codes(&tree), ["wrong-map"]);
    tree.write("files/fielddata/eventdata/zone_event.json.txt", ".short {{ warp.x }}\n.short {{ warp.y }}\n");
    assert_eq!(codes(&tree), NONE);
}
