//! A hash of the cells that ignores position and orientation.
//!
//! Each orientation is put in the corner of the least square that holds it, and hashed as a
//! Merkle tree; the least of the eight hashes is the pattern's. Users store digests, so nothing
//! here may change.

use ahash::AHashMap;
use sha2::{Digest, Sha256};

use crate::Result;
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::tree::{LEAF_LEVEL, Mirror, Node, Store, Tree, deep};

type Hash = [u8; 32];

/// What is known of a pattern's cells once their position is left out.
pub type ShapeId = (Hash, u8);

impl Pattern {
    /// A hash of the states and the background, which is the same in any position and orientation.
    pub fn digest(&self) -> Result<u128> {
        (self.cut_open()?)
            .inspect(|store, tree| Digester::new(store).digest(store, tree, self.background()))
    }

    /// A SHA-256 of the cells that differ from the background, in place, however the tree is
    /// aligned. Checkpoints and sweeps store it.
    pub fn identity(&self) -> Result<Hash> {
        self.inspect(|store, tree| {
            let Tree { root, x, y } = framed(store, tree)?;
            let cells = Digester::new(store).hash(store, root)?;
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

    /// What this pattern shares with its shifts on the plane, and with nothing else.
    pub(super) fn shape_id(&self) -> Result<ShapeId> {
        self.inspect(|store, tree| {
            let root = framed(store, tree)?.root;
            Ok((Digester::new(store).hash(store, root)?, self.background()))
        })
    }
}

/// Hashes the trees of one store while it is locked, each distinct node once.
pub struct Digester {
    hashes: AHashMap<Node, Hash>,
    /// For a [`framed`] node, the least hash of its orientations.
    least: AHashMap<Node, Hash>,
    charge: Charge,
}

impl Digester {
    pub fn new(store: &Store) -> Self {
        Self {
            hashes: AHashMap::new(),
            least: AHashMap::new(),
            charge: store.budget().empty_charge(),
        }
    }

    /// The digest of a tree on the plane.
    pub fn digest(&mut self, store: &mut Store, tree: &Tree, background: u8) -> Result<u128> {
        let root = framed(store, tree)?.root;
        if !self.least.contains_key(&root) {
            let (images, mut least) = (orientations(store, tree)?, [u8::MAX; 32]);
            for &image in &images {
                least = least.min(self.hash(store, image)?);
            }
            self.least
                .extend(images.iter().map(|&image| (image, least)));
        }
        let hash = Sha256::new()
            .chain_update([background])
            .chain_update(self.least[&root])
            .finalize();
        Ok(u128::from_be_bytes(
            hash[..16].try_into().expect("sixteen bytes"),
        ))
    }

    fn hash(&mut self, store: &Store, node: Node) -> Result<Hash> {
        if node.is_empty() {
            return Ok(Hash::default());
        }
        if let Some(&known) = self.hashes.get(&node) {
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
                hasher.update(deep(node.level, || self.hash(store, child))?);
            }
        }
        let hash = hasher.finalize().into();
        self.hashes.insert(node, hash);
        let room = self.hashes.capacity() + self.least.capacity();
        self.charge.resize(room * 72)?;
        Ok(hash)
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
