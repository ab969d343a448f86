//! Fuzzes the readers and the rule parser. No input may panic, and whatever is read must come
//! back the same from every writer. docs/architecture.md says how to run it.

#![no_main]

use std::sync::LazyLock;

use lifeleap::{Engine, Error, Format, Pattern, Rule};

static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(32 << 20, 1));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_rule(&String::from_utf8_lossy(bytes));
    if let Ok(pattern) = Pattern::from_bytes(&ENGINE, bytes.to_vec(), None, None, None) {
        match check_writers(&pattern) {
            Ok(()) | Err(Error::Memory(_)) => {}
            Err(error) => panic!("what was written does not read: {error}"),
        }
    }
});

fn check_rule(text: &str) {
    if text.starts_with('@') {
        let _ = Rule::from_source(text);
    } else if let Ok(rule) = text.parse::<Rule>() {
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    }
}

fn check_writers(pattern: &Pattern) -> lifeleap::Result<()> {
    let unpacked = Pattern::unpack(
        &ENGINE,
        &pattern.pack()?,
        pattern.rule(),
        pattern.background(),
    )?;
    assert!(unpacked.same_cells(pattern)?);
    let Some(bounds) = pattern.bounding_box()? else {
        return Ok(());
    };
    // Long output would only slow the search.
    let is_few = pattern.population()?.bits() <= 12;
    let is_small = bounds.width.bits() + bounds.height.bits() <= 14;
    for (format, is_quick) in [
        (Format::Macrocell, true),
        (Format::Rle, is_few),
        (Format::Life106, is_few),
        (Format::Plaintext, is_small),
    ] {
        let text = match is_quick.then(|| pattern.to_text(format)) {
            None | Some(Err(Error::Limit(_) | Error::Value(_))) => continue,
            Some(text) => text?,
        };
        let copy = Pattern::parse(&ENGINE, &text, None)?;
        assert!(copy.same_cells(pattern)?, "{text}");
        assert_eq!(copy.metadata(), pattern.metadata(), "{text}");
        assert_eq!(copy.generation(), pattern.generation());
    }
    Ok(())
}
