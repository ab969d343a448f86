//! The kinds of rule that lifeleap does not run, so that an error can call them by name.

use super::{Rule, notation};

/// What to do about a Margolus rule.
pub const MARGOLUS: &str = "Golly has rule tables that emulate some, such as \
    BBM-Margolus-emulated, and its script RuleTableToTree.py makes more";

/// What kind of rule `text` is, if it is spelt as one that lifeleap does not run.
pub fn describe(text: &str) -> Option<String> {
    let text = text.split_whitespace().collect::<String>().to_uppercase();
    let is_list = |list: &str| {
        let is_number = |item: &str| item.parse::<u8>().is_ok();
        list.split([',', ';']).count() == 16 && list.split([',', ';']).all(is_number)
    };
    let starts_list = |start| text.strip_prefix(start).is_some_and(is_list);
    let is_triangular = |base: &str| {
        // X, Y and Z are 10, 11 and 12 neighbours.
        let is_count = |one: char| one.is_ascii_digit() || "BSCGXYZ/_".contains(one);
        notation::is_attempt(base) && base.contains(['/', 'S']) && base.chars().all(is_count)
    };
    let is_3d = text.strip_prefix("3D").is_some_and(|rest| {
        rest.contains('/') && rest.starts_with(|first: char| first.is_ascii_digit() || first == '/')
    });
    Some(if starts_list("M") || starts_list("MS,D") {
        format!("a Margolus rule, which steps blocks of 2 x 2 cells. {MARGOLUS}")
    } else if starts_list("2PCA4,") {
        "a partitioned cellular automaton".into()
    } else if is_3d {
        "a 3D rule".into()
    } else if text.contains('|') && text.split('|').any(|part| Rule::built_in(part).is_ok()) {
        "a pair of alternating rules. Call with_rule before each generation".into()
    } else if ["L", "LE", "LV", "LI", "LO", "LB", "LR"]
        .into_iter()
        .any(|suffix| text.strip_suffix(suffix).is_some_and(is_triangular))
    {
        "a triangular B/S rule. Larger than Life has the 12 neighbours of a triangle: B45/S34L is \
         R1,C2,S3-4,B4-5,NL"
            .into()
    } else {
        return None;
    })
}
