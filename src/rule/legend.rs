//! What the states of a built-in rule are called, and how Golly colours them.

/// A name and a colour for each state.
pub struct Legend {
    pub names: Vec<Option<String>>,
    pub colours: Vec<Option<[u8; 3]>>,
}

impl Legend {
    /// The legend of states that each have a name and a colour `0xRRGGBB`.
    pub fn new(states: &[(&str, u32)]) -> Self {
        let entry = |&(name, colour): &(&str, u32)| {
            let [_, rgb @ ..] = colour.to_be_bytes();
            (Some(name.to_owned()), Some(rgb))
        };
        let (names, colours) = states.iter().map(entry).unzip();
        Self { names, colours }
    }
}
