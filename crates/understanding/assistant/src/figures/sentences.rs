//! Takes the figures out of prose that may have none.

/// "One" is left out: it is far more often a pronoun.
#[rustfmt::skip]
pub(super) const NUMBER_WORDS: &[&str] = &[
    "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
    "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety", "hundred", "thousand",
    "million", "billion", "dozen", "half", "halve", "halving", "third", "quarter", "fifth", "tenth",
    "twice", "double", "triple", "percent", "millisecond", "microsecond", "nanosecond", "ms", "fps",
];
/// They name a way of working, and no amount.
const NOT_AMOUNTS: &[&str] = &["half precision", "half-precision", "half float", "half-float"];
const NUMBER_SIGNS: &[&str] = &["%", "％", "倍", "一半", "减半", "分之", "毫秒", "微秒", "纳秒"];
const CHINESE_NUMERALS: &str = "二两三四五六七八九十百千万亿";

/// Drops each sentence that gives an amount. A name with digits may stay if `data` has it.
pub fn without_figures(text: &str, data: &str) -> String {
    let has_figure = |sentence: &str| {
        let lower = NOT_AMOUNTS.iter().fold(sentence.to_lowercase(), |it, no| it.replace(no, ""));
        let is_amount = |word: &str| {
            let stems = [Some(word), word.strip_suffix('s'), word.strip_suffix('d')];
            stems.iter().flatten().any(|stem| NUMBER_WORDS.contains(stem))
        };
        let is_name = |word: &str| {
            ["2D", "3D"].contains(&word)
                || (word.starts_with(char::is_alphabetic) && words(data).any(|it| it == word))
        };
        let chinese = sentence.replace("三角", "").replace("四边", "");
        words(&lower).any(is_amount)
            || words(sentence).any(|word| word.contains(char::is_numeric) && !is_name(word))
            || sentence.contains(|it: char| it.is_numeric() && !it.is_ascii())
            || NUMBER_SIGNS.iter().any(|sign| sentence.contains(sign))
            || chinese.contains(|it| CHINESE_NUMERALS.contains(it))
    };
    sentences(text).filter(|it| !has_figure(it)).collect::<String>().trim().to_owned()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

/// They join up to the whole text.
fn sentences(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let ends = [". ", "! ", "? ", "\n", "。", "！", "？"].iter();
        let end = ends.filter_map(|end| Some(rest.find(end)? + end.len())).min();
        let sentence;
        (sentence, rest) = rest.split_at(end.unwrap_or(rest.len()));
        (!sentence.is_empty()).then_some(sentence)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_with_amounts_go_and_names_stay() {
        let kept = "Rock01 is a 3D mesh. Use half precision.";
        for amount in [
            "It saves 1.25 ms.",
            "That is Forty percent.",
            "It halves the cost.",
            "It is 4x slower.",
            "Rock02 too.",
            "About ½ of it.",
            "可节省三成。",
        ] {
            assert_eq!(without_figures(&format!("{kept} {amount}"), "Rock01 4x 1.25 ms"), kept);
        }
        assert_eq!(without_figures("三角形太多。可省一半。", ""), "三角形太多。");
    }
}
