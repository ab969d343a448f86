
use std::sync::atomic::{AtomicUsize,Ordering::Relaxed};
use super::settings::Settings;
static D:[AtomicUsize;16]=[const{AtomicUsize::new(0)};16];
#[inline] pub fn d(i:usize,n:usize){ D[i].store(D[i].load(Relaxed)+n,Relaxed); }
pub fn e(n:&str,d:u64)->u64{ std::env::var(n).map_or(d,|s|s.parse().unwrap()) }
pub fn settings()->&'static Settings{ let mut s=Settings::DEFAULT;
 s.conduit_after=e("CA",s.conduit_after as u64) as u32; s.review_after=e("RA",s.review_after as u64) as usize; s.conduit_legs=e("CL",s.conduit_legs as u64) as usize; s.conduit_events=e("CE",s.conduit_events as u64) as usize; s.tolerance=e("TO",s.tolerance as u64) as usize; s.square_level=e("SL",s.square_level as u64) as u32; s.relinking=e("RL",s.relinking);
 for (i,t) in s.tiers.iter_mut().enumerate(){ t.length=e(&format!("L{i}"),t.length); t.shortest=e(&format!("S{i}"),t.shortest); t.look=e(&format!("K{i}"),t.look); t.gap=e(&format!("G{i}"),t.gap as u64) as i64; t.width=e(&format!("W{i}"),t.width as u64) as i64; t.promotion=e(&format!("P{i}"),t.promotion as u64) as u32; }
 Box::leak(Box::new(s)) }
pub fn show(s:&mut super::simulation::Simulation){ if e("V",0)==0 {return} let c=s.cost(); let w=&s.regions().next().unwrap().world;
 eprintln!("{:?} cost {c} conduits {} open {}",w.library.counts,w.conduits.len(),w.conduits.iter().filter(|&&c|w.network.path(c).openness.is_open).count());
 for (n,d) in "site_cross site_hit site_near path_cross path_hit links passes disturb traces legs_opened resched entered unions unpacks replays squares".split(' ').zip(&D){ eprint!("{n}={}k ",d.swap(0,Relaxed) as f64/1e3); } eprintln!(); }
