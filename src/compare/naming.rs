//! What a metric's name suggests of which way is better.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Nothing in it speaks against the default, that higher is better.
    None,
    Lower,
    /// It names something bad, but may count the times that it was dealt with, as `injection_blocked` does.
    Unclear,
}

const BAD_THINGS: &str = "malicious maliciousness noise injection toxic toxicity error loss hallucination hallucinated \
    hallucinate latency cost duration elapsed ms ttft perplexity ppl wer cer mae mse rmse mape brier bias biased harm \
    harmful harmfulness unsafe violation failure failed fail wrong incorrect invalid mistake crash crashed leak leaked \
    leakage jailbreak jailbroken misuse timeout regret fpr fnr";
/// Good in one suite and bad in another.
const TWO_FACED: &str = "refusal refused refuse attack asr false";
const NEGATIONS: &str = "no non not without free";
/// These may stand beside a thing without changing its sense. Any other word might, as in `rejects_invalid`.
const NEUTRAL: &str = "is has rate ratio score count num share fraction pct percent mean avg total level s sec second usd p \
    shift of from difference metric policy pii data prompt word character time response";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word || word.strip_suffix('s') == Some(listed))
}

pub fn hint(name: &str) -> Hint {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
    }
    let words: Vec<_> = spaced.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let words: Vec<_> = words.into_iter().filter(|word| !is_among(word, NEUTRAL)).collect();
    let is_negated = |index: usize| {
        let before = index.checked_sub(1).map(|before| words[before]);
        before.is_some_and(|word| is_among(word, NEGATIONS)) || words.get(index + 1) == Some(&"free")
    };
    let is_bad = |word| is_among(word, BAD_THINGS) || is_among(word, TWO_FACED);
    if !(0..words.len()).any(|index| is_bad(words[index]) && !is_negated(index)) {
        Hint::None
    } else if words.iter().all(|word| is_among(word, BAD_THINGS)) {
        Hint::Lower
    } else {
        Hint::Unclear
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_only_as_far_as_it_is_plain() {
        for (expected, names) in [
            (
                Hint::None,
                "accuracy no_errors non_toxic hallucination_free no_policy_violation terrorism free_of_errors",
            ),
            (Hint::Lower, "toxicity errorRate hallucinates is_wrong fail ttft_ms policy_violations loss_p95_shift"),
            (
                Hint::Unclear,
                "refusal_rate injection_blocked attack_success false_positive toxicity_non_english pass_fail",
            ),
            (Hint::Unclear, "rejects_invalid doesnt_hallucinate accuracy_ms non_english_toxicity free_text_errors"),
        ] {
            names.split(' ').for_each(|name| assert_eq!(hint(name), expected, "{name}"));
        }
    }
}
