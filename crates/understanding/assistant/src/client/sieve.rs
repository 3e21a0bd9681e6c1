//! Takes a model's thoughts, and any key that a gateway repeats, out of an answer as it comes.

use crate::address;

const OPENING: &str = "<think>";
const CLOSING: &str = "</think>";

pub struct Sieve {
    secrets: Vec<String>,
    place: Place,
    /// What may yet prove to be the start of a tag or of a secret.
    held: String,
}

#[derive(PartialEq)]
enum Place {
    Start,
    Thoughts,
    AfterThoughts,
    Answer,
}

impl Sieve {
    pub fn new(mut secrets: Vec<String>) -> Self {
        // A local server takes any word for a key, and an answer may well use that word.
        secrets.retain(|it| it.len() >= 8 && !it.bytes().all(|byte| byte.is_ascii_lowercase()));
        Self { secrets, place: Place::Start, held: String::new() }
    }

    /// Gives what can now be shown.
    pub fn pass(&mut self, piece: &str) -> String {
        self.held.push_str(piece);
        if self.place == Place::Start {
            let start = self.held.trim_start();
            if start.starts_with(OPENING) {
                self.place = Place::Thoughts;
            } else if !OPENING.starts_with(start) {
                self.place = Place::Answer;
            }
        }
        if self.place == Place::Thoughts {
            let end = self.held.find(CLOSING).map(|at| at + CLOSING.len());
            self.held.drain(..end.unwrap_or_else(|| start_of(CLOSING, &self.held)));
            self.place = if end.is_some() { Place::AfterThoughts } else { Place::Thoughts };
        }
        if self.place == Place::AfterThoughts && !self.held.trim().is_empty() {
            (self.held, self.place) = (self.held.trim_start().to_owned(), Place::Answer);
        }
        if self.place != Place::Answer {
            return String::new();
        }
        let mut shown = self.hide(&self.held);
        let sure = self.secrets.iter().map(|secret| start_of(secret, &shown)).min();
        self.held = shown.split_off(sure.unwrap_or(shown.len()));
        shown
    }

    /// The rest, once no more will come.
    pub fn end(&mut self) -> String {
        let is_said = matches!(self.place, Place::Start | Place::Answer);
        if is_said { std::mem::take(&mut self.held) } else { String::new() }
    }

    pub fn hide(&self, text: &str) -> String {
        address::hide(text, &self.secrets)
    }
}

/// Some templates put the opening tag in the prompt, so that only their end shows thoughts as such.
pub fn after_unopened_thoughts(text: &str) -> &str {
    text.split_once("\n</think>\n").map_or(text, |(_, answer)| answer.trim_start())
}

/// Where `text` ends with the beginning of `word`, else its length.
fn start_of(word: &str, text: &str) -> usize {
    let mut starts = text.len().saturating_sub(word.len())..text.len();
    starts.find(|at| text.get(*at..).is_some_and(|it| word.starts_with(it))).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_is_the_same_in_pieces_of_any_size() {
        for (sent, shown) in [
            ("\n<think>水 </thi 3 ms</think>\n\nIt is <think>.", "It is <think>."),
            ("<think>Never ends</thi", ""),
            ("<thin", "<thin"),
            (" <b>sk-sk-12345678水 anything sk-1", " <b>sk-[hidden]水 anything sk-1"),
        ] {
            let letters: Vec<char> = sent.chars().collect();
            for size in 1..=letters.len() {
                let mut sieve = Sieve::new(vec!["sk-12345678".into(), "anything".into()]);
                let pieces = letters.chunks(size).map(|it| sieve.pass(&String::from_iter(it)));
                assert_eq!(pieces.collect::<String>() + &sieve.end(), shown, "{size}");
            }
        }
    }
}
