//! Passes on a call whose arguments are not known, in the convention of Windows on x86-64.
//!
//! There each of the first four arguments is in an integer or a floating-point register, by its
//! position, and no signature can name both. So both are saved, and the stack is left as it is.

/// Gives the function that the call goes on to, from its first argument, which is an integer.
pub trait Destination {
    extern "win64" fn find(first: usize) -> usize;
}

/// # Safety
/// It must be called as the function that `D` finds would be.
#[unsafe(naked)]
pub unsafe extern "win64" fn forward<D: Destination>() {
    std::arch::naked_asm!(
        "push rcx", "push rdx", "push r8", "push r9", "sub rsp, 72",
        "movq [rsp + 32], xmm1", "movq [rsp + 40], xmm2", "movq [rsp + 48], xmm3",
        "call {}",
        "movq xmm1, [rsp + 32]", "movq xmm2, [rsp + 40]", "movq xmm3, [rsp + 48]",
        "add rsp, 72", "pop r9", "pop r8", "pop rdx", "pop rcx",
        "jmp rax",
        sym D::find
    )
}

#[test]
fn integers_and_floats_arrive_in_registers_and_on_the_stack() {
    type Command = unsafe extern "win64" fn(usize, f32, u32, f64, f32, u64) -> f64;
    extern "win64" fn sum(a: usize, b: f32, c: u32, d: f64, e: f32, f: u64) -> f64 {
        a as f64 + f64::from(b + e) + f64::from(c) + d + f as f64
    }
    struct Sum;
    impl Destination for Sum {
        extern "win64" fn find(_: usize) -> usize {
            // Overwrites the registers that the arguments came in.
            // SAFETY: `sum` is safe to call.
            unsafe { std::hint::black_box(sum as Command)(0, 0.0, 0, 0.0, 0.0, 0) };
            sum as *const () as usize
        }
    }
    // SAFETY: `sum` has this type.
    let total = unsafe {
        let command = std::mem::transmute::<*const (), Command>(forward::<Sum> as *const ());
        command(1, 20.0, 300, 4000.0, 50_000.0, 600_000)
    };
    assert_eq!(total, 654_321.0);
}
