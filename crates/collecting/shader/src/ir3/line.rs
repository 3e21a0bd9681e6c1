//! One line of IR3: `(sy)(rpt2)mad.f32 r0.x, (r)r1.x, c0.y, r2.x`, perhaps after a position and
//! the encoding in brackets.

/// The opcodes of each category, up to their first dot. A `*` stands for any ending.
const OPCODES: [&str; 8] = [
    "nop b br braa brac brao brax bany ball jump call ret kill demote end emit cut chmask chsh \
     flow_rev bkt stks stkr xset xclr getone getlast dbg shps shpe pred*",
    "mov* cov swz gat sct",
    "add sub min max mul mull sign cmps cmpv absneg floor ceil rndne rndaz trunc and or not xor \
     bfrev clz shl shr ashr bary flat mgen getbit setrm cbits shb msad mod",
    "mad madsh sel sad shrm shlm shrg shlg andg dp2acc dp4acc wmm",
    "rcp rsq log2 exp2 sin cos sqrt hrsq hlog2 hexp2",
    "sam* isam* gather4* dsx* dsy* conv convm getlod getsize getbuf getpos getinfo rgetpos \
     rgetinfo brcst quad_shuffle tcinv img_bindless*",
    "ld* st* atomic res* g2l l2g prefetch getfiberid getspid getwid shfl ray_intersection",
    "bar fence sleep icinv dccln dcinv dcflu ccinv lock unlock alias",
];
/// From here on, registers are shared by a wave or are special.
const FIRST_SHARED: u32 = 48;

pub struct Instruction<'a> {
    pub name: &'a str,
    pub category: u8,
    /// Once, and once more for each repeat.
    pub issues: u32,
    pub idle: u32,
    pub waits_short: bool,
    pub waits_long: bool,
    pub is_float: bool,
    pub is_half: bool,
    pub full_registers: u32,
    pub half_registers: u32,
}

/// The line is neither an instruction nor a remark.
pub struct Unknown;

/// `None` for a label, a declaration or a remark.
pub fn parse(line: &str) -> Result<Option<Instruction<'_>>, Unknown> {
    let (encoded_category, text) = encoding(line).map_or((None, line), |it| (Some(it.0), it.1));
    let mut text = text.split(';').next().unwrap_or_default().trim();
    if text.is_empty() || text.starts_with(['@', '-']) || text.ends_with(':') || is_heading(text) {
        return Ok(None);
    }
    let mut flags = Vec::new();
    while let Some((flag, rest)) = text.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        flags.push(flag);
        text = rest.trim_start();
    }
    let number = |prefix| flags.iter().find_map(|it| it.strip_prefix(prefix)?.parse::<u8>().ok());
    let (repeats, idle) = (number("rpt").map_or(0, u32::from), number("nop").map_or(0, u32::from));
    let (opcode, operands) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    let name = opcode.split('.').next().unwrap_or(opcode);
    let category = encoded_category.or_else(|| category_of(name)).ok_or(Unknown)?;

    let mut registers = [0, 0];
    for (at, operand) in operands.split(',').enumerate() {
        let steps = if at == 0 || operand.contains("(r)") { repeats } else { 0 };
        for (is_half, component) in
            operand.split(['(', ')', '[', ']', '+', '-', ' ']).filter_map(register)
        {
            let count = &mut registers[usize::from(is_half)];
            *count = (*count).max((component + steps) / 4 + 1);
        }
    }
    let has_float_type = opcode.split('.').skip(1).any(|it| matches!(it, "f" | "f16" | "f32"));
    let is_computed = matches!(category, 2 | 3) && !matches!(name, "bary" | "flat");
    // A comparison writes a half register whatever it compares.
    let typed = operands.split(',').nth(name.starts_with("cmp").into());
    let typed = typed.and_then(|it| it.trim().rsplit(')').next()).unwrap_or_default();
    Ok(Some(Instruction {
        name,
        category,
        issues: 1 + repeats,
        idle,
        waits_short: flags.contains(&"ss"),
        waits_long: flags.contains(&"sy"),
        is_float: category == 4 || (is_computed && has_float_type),
        is_half: typed.starts_with('h'),
        full_registers: registers[0],
        half_registers: registers[1],
    }))
}

fn is_heading(text: &str) -> bool {
    text.starts_with("Native code") || text.starts_with("SIMD")
}

/// The category in `[40700000_10000002]`, which is its top three bits, and the text after it.
fn encoding(line: &str) -> Option<(u8, &str)> {
    let (before, rest) = line.split_once('[')?;
    let (words, text) = rest.split_once(']')?;
    let high = words.split_once('_')?.0.trim_end_matches('x');
    let is_prefix = high.len() == 8 && !before.contains(char::is_alphabetic);
    is_prefix.then_some(((u32::from_str_radix(high, 16).ok()? >> 29) as u8, text))
}

fn category_of(name: &str) -> Option<u8> {
    let fits =
        |known: &str| known.strip_suffix('*').map_or(known == name, |it| name.starts_with(it));
    OPCODES.iter().position(|names| names.split(' ').any(fits)).map(|at| at as u8)
}

/// Whether `hr2.y` is a half register, and its component counted from `r0.x`.
fn register(word: &str) -> Option<(bool, u32)> {
    let (number, component) =
        word.strip_prefix('h').unwrap_or(word).strip_prefix('r')?.split_once('.')?;
    let number = number.parse::<u32>().ok().filter(|number| *number < FIRST_SHARED)?;
    Some((word.starts_with('h'), 4 * number + "xyzw".find(component)? as u32))
}
