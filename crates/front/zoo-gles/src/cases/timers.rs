//! A stand-in for a GPU's timer queries, with one fault in each case, over the real driver.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::Instant;

use crate::kit::*;
use crate::loader::{Addresses, two_tiles};

const GPU_DISJOINT: u32 = 0x8FBB;
/// What a disjoint time is wrong by.
const AN_HOUR_NS: u64 = 3_600_000_000_000;

#[derive(Clone, Copy, Default, PartialEq)]
enum Fault {
    #[default]
    None,
    /// As one that sees only the last of four tiles.
    Slow,
    /// It ticks once for each draw.
    CountsDraws,
    /// Once tiles are drawn, it is upset two times in three.
    OftenDisjoint,
    AlwaysDisjoint,
}

#[derive(Default)]
struct Gpu {
    fault: Fault,
    real: BTreeMap<String, usize>,
    draws: u64,
    draws_tiles: bool,
    /// The query and its start.
    running: (u32, u64),
    results: BTreeMap<u32, u64>,
    /// Whether the time has been taken since the flag was last read, and how often that was so.
    is_used: bool,
    uses: u32,
    is_disjoint: bool,
    jumped_ns: u64,
}

fn gpu() -> MutexGuard<'static, Gpu> {
    static GPU: LazyLock<Mutex<Gpu>> = LazyLock::new(Mutex::default);
    GPU.lock().unwrap()
}

unsafe fn real<F: Copy>(name: &str) -> F {
    function(gpu().real[name] as *const c_void)
}

unsafe fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    real::<extern "C" fn()>("glFinish")();
    let (ns, mut gpu) = (START.elapsed().as_nanos() as u64, gpu());
    gpu.is_used = true;
    let is_upset = match gpu.fault {
        Fault::None => false,
        Fault::Slow => return ns / 4,
        Fault::CountsDraws => return gpu.draws,
        Fault::OftenDisjoint => !gpu.uses.is_multiple_of(3),
        Fault::AlwaysDisjoint => true,
    };
    if is_upset && gpu.draws_tiles {
        gpu.is_disjoint = true;
        gpu.jumped_ns += AN_HOUR_NS;
    }
    ns + gpu.jumped_ns
}

unsafe extern "C" fn get_string(name: u32) -> *const c_char {
    match name {
        RENDERER => c"Stand-in GPU".as_ptr(),
        _ => real::<extern "C" fn(u32) -> *const c_char>("glGetString")(name),
    }
}

unsafe extern "C" fn get_integer(name: u32, value: *mut i32) {
    if name != GPU_DISJOINT {
        return real::<extern "C" fn(u32, *mut i32)>("glGetIntegerv")(name, value);
    }
    let gpu = &mut *gpu();
    gpu.uses += u32::from(std::mem::take(&mut gpu.is_used));
    *value = std::mem::take(&mut gpu.is_disjoint).into();
}

unsafe extern "C" fn draw_arrays(mode: u32, first: i32, count: i32) {
    real::<extern "C" fn(u32, i32, i32)>("glDrawArrays")(mode, first, count);
    let mut gpu = gpu();
    (gpu.draws, gpu.draws_tiles) = (gpu.draws + 1, mode == TRIANGLE_STRIP);
}

unsafe extern "C" fn begin_query(_: u32, query: u32) {
    let running = (query, now());
    assert_eq!(std::mem::replace(&mut gpu().running, running).0, 0, "a query is running");
}

unsafe extern "C" fn end_query(_: u32) {
    let (end, mut gpu) = (now(), gpu());
    let (query, start) = std::mem::take(&mut gpu.running);
    assert_ne!(query, 0, "no query is running");
    gpu.results.insert(query, end - start);
}

unsafe extern "C" fn query_counter(query: u32, _: u32) {
    let time = now();
    gpu().results.insert(query, time);
}

unsafe extern "C" fn get_query(_: u32, name: u32, value: *mut u32) {
    *value = if name == CURRENT_QUERY { gpu().running.0 } else { 64 };
}

unsafe extern "C" fn get_availability(_: u32, _: u32, value: *mut u32) {
    *value = 1;
}

unsafe extern "C" fn get_result(query: u32, _: u32, value: *mut u64) {
    *value = gpu().results[&query];
}

fn driver(name: &str, real: *const c_void) -> *const c_void {
    gpu().real.insert(name.to_owned(), real as usize);
    match name {
        "glGetString" => get_string as _,
        "glGetIntegerv" => get_integer as _,
        "glDrawArrays" => draw_arrays as _,
        "glBeginQueryEXT" => begin_query as _,
        "glEndQueryEXT" => end_query as _,
        "glQueryCounterEXT" => query_counter as _,
        "glGetQueryivEXT" => get_query as _,
        "glGetQueryObjectuivEXT" => get_availability as _,
        "glGetQueryObjectui64vEXT" => get_result as _,
        _ => real,
    }
}

unsafe fn with(fault: Fault, frame: impl Fn(Addresses, &dyn Fn())) {
    gpu().fault = fault;
    two_tiles(driver, frame);
}

pub unsafe fn honest_timer() {
    with(Fault::None, |_, draw| draw());
}

pub unsafe fn slow_timer() {
    with(Fault::Slow, |_, draw| draw());
}

pub unsafe fn often_disjoint() {
    with(Fault::OftenDisjoint, |_, draw| draw());
}

pub unsafe fn always_disjoint() {
    with(Fault::AlwaysDisjoint, |_, draw| draw());
}

/// The app times its own frames, with a timer whose result is exact.
pub unsafe fn own_timer() {
    with(Fault::CountsDraws, |address, draw| {
        type Two = extern "C" fn(u32, u32);
        let (elapsed, stamp, mut ticks, mut is_disjoint) = (1000, 1001, 0, 0);
        function::<Two>(address("glQueryCounterEXT"))(stamp, TIMESTAMP);
        function::<Two>(address("glBeginQueryEXT"))(TIME_ELAPSED, elapsed);
        draw();
        function::<extern "C" fn(u32)>(address("glEndQueryEXT"))(TIME_ELAPSED);
        let result: extern "C" fn(u32, u32, *mut u64) =
            function(address("glGetQueryObjectui64vEXT"));
        result(elapsed, QUERY_RESULT, &mut ticks);
        function::<extern "C" fn(u32, *mut i32)>(address("glGetIntegerv"))(
            GPU_DISJOINT,
            &mut is_disjoint,
        );
        println!("result ticks {ticks}\ndisjoint {is_disjoint}");
    });
}
