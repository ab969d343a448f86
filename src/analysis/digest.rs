//! A hash of the cells that ignores position and orientation.
//!
//! Each orientation is put in the corner of the least square that holds it, and hashed as a
//! Merkle tree; the least of the eight hashes is the pattern's. Users store digests, so nothing
//! here may change.

use ahash::AHashMap;
use sha2::{Digest, Sha256};

use crate::Result;
use crate::pattern::Pattern;
use crate::tree::{LEAF_LEVEL, Mirror, Node, Store, Tree, deep};

type Hash = [u8; 32];

impl Pattern {
    /// A hash of the states and the background, which is the same in any position and orientation.
    pub fn digest(&self) -> Result<u128> {
        let least = self.inspect(|store, tree| {
            let mut memo = AHashMap::new();
            let mut least = [u8::MAX; 32];
            for image in orientations(store, tree)? {
                least = least.min(hash(store, image, &mut memo)?);
            }
            Ok(least)
        })?;
        let hash = Sha256::new()
            .chain_update([self.background()])
            .chain_update(least)
            .finalize();
        Ok(u128::from_be_bytes(
            hash[..16].try_into().expect("sixteen bytes"),
        ))
    }

    /// A SHA-256 of the cells that differ from the background, in place, however the tree is
    /// aligned. Checkpoints and sweeps store it.
    pub fn identity(&self) -> Result<Hash> {
        self.inspect(|store, tree| {
            let Tree { root, x, y } = framed(store, tree)?;
            let cells = hash(store, root, &mut AHashMap::new())?;
            let place = match root.is_empty() {
                true => String::new(),
                false => format!("{x:x} {y:x}"),
            };
            Ok(Sha256::new_with_prefix(cells)
                .chain_update(place)
                .finalize()
                .into())
        })
    }
}

/// The cells in the north-west corner of the least node that holds them and a margin of one cell.
/// The tree has the node's position.
fn framed(store: &mut Store, tree: &Tree) -> Result<Tree> {
    let Some(bounds) = store.bounding_box(tree)? else {
        return Ok(Tree::empty());
    };
    let level = LEAF_LEVEL.max((bounds.width.max(bounds.height) + 1u8).bits() as u32);
    let (x, y) = (bounds.x - 1, bounds.y - 1);
    Ok(Tree {
        root: store.window(tree, &x, &y, level)?,
        x,
        y,
    })
}

/// The distinct orientations of the cells, each [`framed`].
fn orientations(store: &mut Store, tree: &Tree) -> Result<Vec<Node>> {
    let (mut image, mut images) = (tree.clone(), Vec::new());
    for mirror in [Mirror::X, Mirror::Diagonal].repeat(4) {
        image = store.mirror(&image, mirror)?;
        let node = framed(store, &image)?.root;
        if !images.contains(&node) {
            images.push(node);
        }
    }
    Ok(images)
}

fn hash(store: &Store, node: Node, memo: &mut AHashMap<Node, Hash>) -> Result<Hash> {
    if node.is_empty() {
        return Ok(Hash::default());
    }
    if let Some(&known) = memo.get(&node) {
        return Ok(known);
    }
    store.tick()?;
    let mut hasher = Sha256::new().chain_update(node.level.to_le_bytes());
    if node.level == LEAF_LEVEL {
        // Unused planes are left out, so that the rule's number of states does not show.
        for (plane, number) in store.leaf_planes(node.id).iter().zip(0u8..) {
            if *plane != [0; 16] {
                hasher.update([number]);
                hasher.update(plane.map(u16::to_le_bytes).as_flattened());
            }
        }
    } else {
        for child in store.children(node) {
            hasher.update(deep(node.level, || hash(store, child, memo))?);
        }
    }
    let hash = hasher.finalize().into();
    memo.insert(node, hash);
    Ok(hash)
}
