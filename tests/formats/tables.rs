//! Tables as people save them: each gives the clean file's run, or a message that names the cause.
use marginal::run::Cell::{CaseFailed, ScorerFailed, Unscored, Value as Is};
use marginal::run::Usage;
use serde_json::json;

use super::*;

const CLEAN: &str = "id,input,correct,quality,latency_ms,topic\n\
                     007,\"Say \"\"hi\"\",\nplease\",true,0.25,1234.5,café\n\
                     7,Why?,false,,80,law\n";

/// Everything that a comparison reads.
fn evidence(run: &Run) -> String {
    let row = |row| {
        let metadata: Vec<_> = run.rows.metadata().iter().map(|(key, labels)| (key, labels.get(row))).collect();
        format!("{:?}", (run.rows.id(row), run.rows.input(row), run.rows.usage(Usage::Latency).cell(row), metadata))
    };
    let scores: Vec<_> = metrics(run).into_iter().map(|metric| (metric, cells(run, metric))).collect();
    format!("{scores:?} {:?}", rows(run).map(row).collect::<Vec<_>>())
}

#[test]
fn the_clean_table_gives_its_cells_and_texts() {
    let run = parse(CLEAN);
    assert_eq!((ids(&run), metrics(&run)), (vec!["007", "7"], vec!["correct", "quality"]));
    assert_eq!([cells(&run, "correct"), cells(&run, "quality")], [[PASSED, FAILED], [Is(0.25), Unscored]]);
    assert_eq!(first_texts(&run, "Say \"hi\",\nplease", Value::Null, ["topic", "café"]).metadata.len(), 1);
    assert_eq!([run.rows.place(0), run.rows.place(1)], [2, 4]);
    assert_noted(&run, "read as CSV or TSV: 2 cases by `id`, with `correct`, `quality`");
}

#[test]
fn every_way_of_saving_it_gives_the_same_run() {
    let delimited = |delimiter| CLEAN.replace(",\np", "@").replace(',', delimiter).replace('@', ",\np");
    let rows = [
        json!({"id": "007", "input": "Say \"hi\",\nplease", "correct": true, "quality": 0.25, "latency_ms": 1234.5, "topic": "café"}),
        json!({"topic": "law", "id": 7, "input": "Why?", "correct": "No", "quality": null, "latency_ms": 80}),
    ];
    let nested = rows.clone().map(|row| {
        json!({"id": row["id"], "input": row["input"], "latency_ms": row["latency_ms"], "metadata": {"topic": row["topic"]},
               "scores": {"correct": {"value": row["correct"] == true}, "quality": row["quality"]}})
    });
    let saved = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().into(),
        delimited("\t"),
        delimited(" | ").replace("\n7", "\n 7"),
        format!("sep=;\n{}", delimited(";").replace("0.25", "0,25").replace("1234.5", "1.234,5")),
        format!("Results for May,,,,,\n\n{}\n,,,,,\n", CLEAN.replace("\n7", "\n\n7")),
        CLEAN.replace("id,input", "Case ID, Question ").replace("latency_ms", "Latency (ms)"),
        CLEAN
            .replace("true", "PASS")
            .replace("false,", "no,N/A")
            .replace("0.25", "25%")
            .replace("1234.5", "\"1,234.5\""),
        CLEAN.replace("id,", ",id,").replace("007", "0,007").replace("\n7", "\n1,7"),
        format!("{}\n{}\n", rows[0], rows[1]).replace("null", "NaN"),
        format!("{:#}", json!(rows)),
        json!({"model": "m", "results": rows}).to_string(),
        json!(nested).to_string(),
        format!("{}\n{}\n", nested[0], nested[1]),
    ];
    for text in saved {
        assert_eq!(evidence(&parse(&text)), evidence(&parse(CLEAN)), "{text}");
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_named() {
    let refusals: [(&str, &[&str]); 17] = [
        ("id,score\na,85%\nb,0\nc,50\n", &["run:4", "`50` here", "percentages such as `85%`"]),
        ("id;tokens\na;1.234\nb;987\n", &["run:2", "decimals or thousands"]),
        ("id,score\na,1\nb,oops\nc,0\n", &["run:3", "`score` is `oops`", "metadata.score"]),
        ("id,score\na,\"1,234\"\nb,7\n", &["run:2", "decimals or thousands"]),
        ("id;score\na;0,5\nb;1.234\n", &["run:3", "decimals or thousands"]),
        ("id,latency_ms\na,12 s\n", &["run:2", "no unit"]),
        ("id,score\na,inf\n", &["run:2", "infinite"]),
        ("id,score\na,1\na,0\n", &["line 2 and again on line 3"]),
        ("id,score\na,1\n,0\n", &["run:3", "no `id`"]),
        ("id,score\na,1\nAverage,1\n", &["run:3", "summary"]),
        ("id,score,score\na,1,0\n", &["run:1", "two columns"]),
        ("id,a,b\nx,0,5,1\n", &["run:2", "4 cells"]),
        ("id,a,b\nx,1\n", &["run:2", "2 cells"]),
        ("id,score,note\na,1,\"open\nb,0,x\n", &["run:2", "never closed"]),
        ("id,score,note\na,1,\"open\nb,0,\"x\"\n", &["run:2", "middle of a cell"]),
        ("name,lang,score\na,id,1\nb,en,0\n", &["no column is an id", "--id"]),
        ("{\"id\": 1, \"ok\": true}\n{\"id\": 2, \"ok\": true, \"ok\": false}\n", &["run:2", "given twice"]),
    ];
    for (text, parts) in refusals {
        assert_refused(try_parse(text), parts);
    }
    assert_refused(try_parse(b"id,score\na,1\ncaf\xe9,0\n"), &["run:3", "UTF-8"]);
    assert_refused(try_parse(b"id,qualit\xe9\na,1\n"), &["run:1", "UTF-8"]);
}

#[test]
fn other_cells_settle_a_mark_and_a_columns_kind() {
    assert_eq!(cells(&parse("id,a,b\nx,\"1,234\",0.5\n"), "a"), [Is(1234.0)]);
    assert_eq!(cells(&parse("id;a;b\nx;1,234;0,5\n"), "a"), [Is(1.234)]);
    let run = parse("id,lang,ok,metadata.level\na,no,1,1\nb,en,0,2\nc,fa,1,3\n");
    assert_eq!(metrics(&run), ["ok"]);
    assert_eq!([run.rows.metadata()["lang"].get(0), run.rows.metadata()["level"].get(0)], [Some("no"), Some("1")]);
}

#[test]
fn an_outage_beside_a_zero_is_missing() {
    let run = parse(
        "id,ok,tone,error,status,ok_error,judge_error,tone_error\n\
         a,0,0,False,done,,,0.5\nb,0,0,timeout,done,,,0\nc,0,0,,ERROR,,,0\nd,0,0,,done,crashed,,0\ne,0,0,,done,,503 from judge,0\n",
    );
    assert_eq!(cells(&run, "ok"), [FAILED, CaseFailed, CaseFailed, ScorerFailed, ScorerFailed]);
    assert_eq!(cells(&run, "tone"), [FAILED, CaseFailed, CaseFailed, FAILED, ScorerFailed]);
    assert_eq!(metrics(&run), ["ok", "tone", "tone_error"]);
    let nested =
        parse("{\"id\": 1, \"tone\": {\"score\": 0, \"error\": \"timeout\"}}\n{\"id\": 2, \"tone\": {\"score\": 1}}\n");
    assert_eq!(cells(&nested, "tone.score"), [ScorerFailed, PASSED]);
}

#[test]
fn options_name_the_id_and_the_verdicts() {
    let scratch = Scratch::new();
    let path = scratch.file("run", "name,reference,judge\na,1,0\n");
    let options = Options { id: Some("name".into()), verdicts: vec!["reference".into()], ..Options::default() };
    let run = open_with(&path, &options).unwrap();
    assert_eq!((ids(&run), metrics(&run)), (vec!["a"], vec!["judge", "reference"]));
    assert_refused(open_with(&path, &Options { id: Some("nmae".into()), ..options }), &["did you mean `name`"]);
}

#[test]
fn an_id_made_from_an_input_is_readable_and_the_same_in_any_format() {
    let long = "Summarise the following article in one sentence: it rained";
    let table = parse(format!("input,ok\n{long},1\n{long} again,0\n\"{{\"\"b\"\": 1, \"\"a\"\": \"\"x\"\"}}\",1\n"));
    let lines = parse(format!(
        "{}\n{}\n",
        json!({"question": long, "ok": 1}),
        json!({"question": {"a": "x", "b": 1.0}, "ok": 1})
    ));
    assert!(ids(&table)[0].starts_with("Summarise the following") && ids(&table)[0] != ids(&table)[1]);
    assert_eq!(ids(&lines), [ids(&table)[0], ids(&table)[2]]);
}

#[test]
fn a_long_table_has_a_metric_for_each_criterion() {
    let header = "case_id,criterion,passed,score,score_min,score_max,judge,judge_version\n";
    let run = parse(format!("{header}a,ok,true,,,,,\nb,ok,,,,,,\na,tone,,4,1,5,mini,2\nb,tone,,2,1,5,mini,2\n"));
    assert_eq!([cells(&run, "ok"), cells(&run, "tone")], [[PASSED, Unscored], [Is(4.0), Is(2.0)]]);
    assert_eq!(run.header.scales["tone"].range.unwrap().upper, 5.0);
    assert_eq!((judge(&run, "tone").unwrap().fields()["revision"].as_str(), judge(&run, "ok")), ("2", None));
    assert_refused(try_parse(format!("{header}a,ok,true,,,,,\na,ok,false,,,,,\n")), &["run:3", "given twice"]);
    assert_refused(try_parse(format!("{header}a,t,,4,1,5,,\nb,t,,4,0,10,,\n")), &["run:3", "[0, 10]"]);
}

#[test]
fn blocks_join_rightly_when_quoted_text_looks_like_rows() {
    // Most lines are inside quotes and have the header's width, so most blocks guess their start wrongly.
    let (decoys, count) = ("decoy,é,1\n".repeat(30), 8000);
    let mut text = String::from("id,input,ok\n");
    text.extend(
        (0..count)
            .map(|index| format!("q{index},\"{}\",{}\n", decoys.repeat(if index == 9 { 4000 } else { 1 }), index % 2)),
    );
    let run = parse(&text);
    assert_eq!(ids(&run), (0..count).map(|index| format!("q{index}")).collect::<Vec<_>>());
    assert_eq!(cells(&run, "ok"), [FAILED, PASSED].repeat(count / 2));
    assert_eq!(run.texts_of(count as Row - 1).unwrap().input, decoys);
    assert_refused(try_parse(format!("{text}last,x,oops\n")), &[&format!("run:{}:", text.lines().count() + 1)]);
}

#[test]
fn a_growing_table_leaves_out_its_unfinished_row() {
    let scratch = Scratch::new();
    for tail in ["b,\"half", "b,half"] {
        let path = scratch.file("run", format!("id,input,ok\na,x,1\n{tail}"));
        let run = open_with(&path, &Options { live: true, ..Options::default() }).unwrap();
        assert_eq!((ids(&run), run.origin.unfinished), (vec!["a"], true));
        assert_refused(open(&path), &["run:3"]);
        scratch.file("run", "id,input,ok\na,y,1\n");
        assert!(run.texts_of(0).unwrap_err().what.contains("changed"));
    }
}

#[test]
fn an_error_counts_wherever_it_is_nested() {
    let with = |fields: &str| {
        parse(format!(
            "{{\"task_id\": 1, \"reward\": 1, \"f1\": {{\"score\": 1}}}}\n{{\"task_id\": 2, \"reward\": 0, \"f1\": {{\"score\": 0}}, {fields}}}\n"
        ))
    };
    for fields in [
        r#""info": {"error": "429"}"#,
        r#""a": {"b": {"exception": {"message": "down"}}}"#,
        r#""result": {"score": 0, "error_message": "down"}"#,
        r#""metadata": {"error": "down"}"#,
        r#""response": {"error": {"code": "overloaded"}}"#,
        r#""api_error": "timeout""#,
        r#""request_failed": true"#,
    ] {
        assert_eq!(cells(&with(fields), "reward"), [PASSED, Cell::CaseFailed], "{fields}");
    }
    for fields in [r#""judge_failed": true"#, r#""grading": {"timed_out": 1}"#, r#""judge_status": "api_error""#] {
        assert_eq!(cells(&with(fields), "reward"), [PASSED, Cell::ScorerFailed], "{fields}");
    }
    for fields in [
        r#""info": {"error": null}"#,
        r#""stats": {"errors": 1}"#,
        r#""inputs": {"error": "IndexError"}"#,
        r#""metadata": {"error_type": "off by one"}"#,
        r#""compile_error": "expected `;`""#,
        r#""judge_failed": false"#,
        r#""request_timeout": 500"#,
    ] {
        assert_eq!(cells(&with(fields), "reward"), [PASSED, FAILED], "{fields}");
    }
    let own = parse(
        "{\"id\": 1, \"ok\": 1, \"f1\": {\"score\": 1}}\n{\"id\": 2, \"ok\": 1, \"f1\": {\"error\": \"down\"}}\n",
    );
    assert_eq!((cells(&own, "ok"), cells(&own, "f1.score")), (vec![PASSED; 2], vec![PASSED, Cell::ScorerFailed]));
}

#[test]
fn letters_are_grades_only_among_themselves() {
    let column = |values: &str| {
        parse(format!(
            "id,x,n\n{}",
            String::from_iter(values.split(' ').zip(0..).map(|(value, id)| format!("{id},{value},1\n")))
        ))
    };
    let graded = column("C I P N -");
    assert_eq!(cells(&graded, "x"), [PASSED, FAILED, Cell::Value(0.5), FAILED, Cell::Unscored]);
    assert!(graded.header.facts.checks.contains("x") && column("PASS fail").header.facts.checks.contains("x"));
    assert!(
        ["yes no", "true false", "1 0", "pass true"].into_iter().all(|values| column(values)
            .header
            .facts
            .checks
            .is_empty())
    );
    for words in ["C C C A", "P N N", "C yes", "pass pass fail partial"] {
        let run = column(words);
        assert!(metrics(&run) == ["n"] && run.header.facts.unaveraged.contains_key("x"), "{words}");
    }
    assert_noted(&column("pass pass fail partial"), "it is `partial` on line 5");
    assert_refused(try_parse("id,x\na,3\nb,4\nc,C\n"), &["run:4", "column of numbers"]);
}

#[test]
fn no_column_is_dropped_without_being_named() {
    assert_noted(&parse(",index,id,ok\n0,0,a,1\n"), "`(no heading)`, `index`");
    assert_noted(&parse("id,ok,empty\na,1,\n"), "`empty`");
    assert_noted(&parse("case_id,criterion,passed,weight\na,tone,true,3\n"), "`weight`");
    let scratch = Scratch::new();
    let import = scratch
        .marginal()
        .args(["import", "--id", "nmae"])
        .arg(scratch.file("run", "id,name,ok\n0,a,1\n"))
        .output()
        .unwrap();
    assert!(
        import.status.code() == Some(2) && String::from_utf8_lossy(&import.stderr).contains("no `nmae` for `--id`")
    );
}

#[test]
fn keys_may_come_in_a_new_order_on_every_line() {
    use rand::SeedableRng;
    use rand::seq::SliceRandom;

    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    for (before, after) in [(r#""scores": {"n": "#, "}"), (r#""n": "#, "")] {
        let line = |row| {
            let texts = ["id", "input", "output", "expected"].map(|key| format!(r#""{key}": "{key} {row}""#));
            let mut members = [&texts[..], &[format!("{before}{row}{after}")]].concat();
            members.shuffle(&mut rng);
            format!("{{{}}}\n", members.join(", "))
        };
        let run = parse((0..200).map(line).collect::<String>());
        assert_eq!(ids(&run), Vec::from_iter((0..200).map(|row| format!("id {row}"))));
        assert_eq!(cells(&run, "n"), Vec::from_iter((0..200).map(|row| Cell::Value(row.into()))));
    }
}
