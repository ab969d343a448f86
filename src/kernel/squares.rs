//! Stepping 32 x 32 squares of leaves with a kernel that steps windows.

use super::window::{Kernel, LeafPlane, Plane};

/// [`Kernel::step_squares`] by way of [`Kernel::step`] on the scratch `window`.
///
/// Four squares share a window: what leaks between them stays outside their centres.
#[inline(always)]
pub fn step_in_windows(
    kernel: &(impl Kernel + ?Sized),
    window: &mut [Plane],
    squares: &[[&[LeafPlane]; 4]],
    generations: u32,
    centres: &mut [LeafPlane],
) {
    for (squares, centres) in squares.chunks(4).zip(centres.chunks_mut(4 * window.len())) {
        lay_out(squares, window);
        kernel.step(window, 0..generations);
        take_centres(window, centres);
    }
}

/// Puts up to four squares in a window, two to a row. A square with no partner is doubled.
#[inline(always)]
pub fn lay_out(squares: &[[&[LeafPlane]; 4]], window: &mut [Plane]) {
    for (p, plane) in window.iter_mut().enumerate() {
        for (rows, pair) in plane.0.chunks_exact_mut(32).zip(squares.chunks(2)) {
            let (left, right) = (pair[0], pair[pair.len() - 1]);
            for (rows, half) in rows.chunks_exact_mut(16).zip([0, 2]) {
                let leaves = [left[half], left[half + 1], right[half], right[half + 1]];
                let [a, b, c, d] = leaves.map(|leaf| &leaf[p]);
                for (y, row) in rows.iter_mut().enumerate() {
                    *row = u64::from(a[y])
                        | u64::from(b[y]) << 16
                        | u64::from(c[y]) << 32
                        | u64::from(d[y]) << 48;
                }
            }
        }
    }
}

/// Reads the central leaves of the squares that [`lay_out`] placed.
#[inline(always)]
pub fn take_centres(window: &[Plane], centres: &mut [LeafPlane]) {
    for (index, centre) in centres.chunks_exact_mut(window.len()).enumerate() {
        let (left, top) = (index % 2 * 32 + 8, index / 2 % 2 * 32 + 8);
        for (leaf, plane) in centre.iter_mut().zip(window) {
            *leaf = std::array::from_fn(|y| (plane.0[top + y] >> left) as u16);
        }
    }
}
