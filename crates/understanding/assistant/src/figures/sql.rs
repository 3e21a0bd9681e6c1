//! The numbers that a model wrote into a query, and that can come back as if they were measured.

/// The literals that can reach the result: not those that only choose rows, nor those in quotes.
pub fn sql_constants(sql: &str) -> Vec<f64> {
    let (mut found, mut chooses_rows, mut is_in_list) = (Vec::new(), false, false);
    for token in tokens(sql) {
        match token.to_ascii_lowercase().as_str() {
            "<" | ">" | "=" | "between" | "limit" | "offset" | "by" => chooses_rows = true,
            "in" => (chooses_rows, is_in_list) = (true, true),
            "," => chooses_rows = is_in_list,
            "(" | "and" | "+" | "-" | "*" | "/" | "'" => {}
            word => match word.parse::<f64>().ok().filter(|it| it.is_finite()) {
                Some(number) => found.extend((!chooses_rows).then_some(number)),
                None => (chooses_rows, is_in_list) = (false, false),
            },
        }
    }
    found
}

/// Whether a query could need it to change a unit, to round, or to cut a text.
pub fn is_factor(constant: f64) -> bool {
    let is_power_of = |base: f64| (constant.log(base) - constant.log(base).round()).abs() < 1e-12;
    (constant < 100.0 && constant.fract() == 0.0) || is_power_of(10.0) || is_power_of(1024.0)
}

/// Words, numbers and signs. A text in quotes, or a comment, is one quotation mark.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        for (start, end) in [("'", "'"), ("--", "\n"), ("/*", "*/")] {
            if let Some(inside) = rest.strip_prefix(start) {
                rest = inside.split_once(end).map_or("", |(_, after)| after);
                return Some("'");
            }
        }
        let is_in_word = |it: char| it.is_alphanumeric() || "_.".contains(it);
        let end = rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()).max(first.len_utf8());
        let token;
        (token, rest) = rest.split_at(end);
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_that_only_choose_rows_are_no_constants() {
        let sql = "SELECT a = 1, 2.5e3, round(r2 / 1e6, 3), 'é 7' -- it's 8\n FROM t /* 9 */ \
                   WHERE b IN (411, 412) \
                   AND c BETWEEN 413 AND 414 AND d >= -0.5 * 415 AND e IN (SELECT 416) LIMIT 417";
        assert_eq!(sql_constants(sql), [2500.0, 1e6, 3.0, 416.0]);
        let factors = [0.0, 3.0, 1e6, 0.001, 1048576.0, 0.3, 250.0, 1000001.0].map(is_factor);
        assert_eq!(factors, [true, true, true, true, true, false, false, false]);
    }
}
