"""The one client under every task: failures, retries, limits, the cache and cancelling."""

import email.utils
import signal
import socket
import ssl
import subprocess
import threading
import time

import pytest
from assistant_support import KEY, LABEL
from server_support import data
from stand_in_model import cut_off, hang, page, say, stand_in_model, status
from support import eventually

LABELS = ["assist", "--only", "labels"]
FAILURES = [
    (status(401, f"bad key {KEY}"), "401 Unauthorized: it refuses the key in ROLE_key"),
    (status(404), "404 Not Found: check ROLE_endpoint and ROLE_model"),
    (status(307, location="/elsewhere"), "redirects are not followed"),
    (status(400, "the prompt is too long"), "400 Bad Request: the prompt is too long"),
    (status(429, retry_after=3600), "asks for a wait of 3600 s"),
    (status(503, "loading"), "503 Service Unavailable: loading"),
    (page("<html>Sign in</html>"), "no chat completion: check ROLE_endpoint. It was: <html>"),
    (cut_off("So far"), "was cut off before its end"),
    (say("", refusal="I will not"), "the model refused to answer: I will not"),
    (say("", "content_filter"), "content filter refused"),
    (say("So far", "length"), "see ROLE_max_tokens"),
    (say(""), "answer is empty"),
]


@pytest.mark.parametrize(("step", "cause"), FAILURES, ids=[it[1][:24] for it in FAILURES])
def test_a_failure_names_its_cause_and_leaves_the_rules_labels(project, model, step, cause):
    project.add(shaders=1)
    project.set(llm_retries=0)
    before, model.usual = project.rows("SELECT * FROM labels"), step
    assert cause.replace("ROLE", "llm") in project.run(*LABELS, status=2)[1]
    assert cause.replace("ROLE", "chat") in project.run("ask", "Why?", status=2)[1]
    assert project.rows("SELECT * FROM labels") == before
    assert [it.path for it in model.requests] == ["/v1/chat/completions"] * 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("It is terrain.", "malformed"),
        (LABEL | {"category": "Hills"}, "category is not in the vocabulary"),
        (LABEL | {"confidence": 90}, "confidence is not from 0 to 1"),
    ],
)
def test_a_malformed_label_costs_only_its_draws_and_is_not_cached(project, model, answer, cause):
    project.add()
    model.script, model.usual = [say(answer)], say(LABEL)
    assert cause in project.run(*LABELS, status=2)[1]
    assert project.labels() == [("llm", 2), ("rule", 2)]
    project.run(*LABELS)
    assert (project.labels(), len(model.requests)) == ([("llm", 4)], 3)


def test_wrong_settings_are_named_and_send_nothing(project, model):
    project.add()
    good = dict(project.settings)
    with socket.socket() as held:
        # Bound and not listening, so that the port is ours and refuses.
        held.bind(("127.0.0.1", 0))
        for change, cause in [
            ({"llm_endpoint": None}, "no model is set up: set llm_endpoint and llm_model"),
            ({"llm_endpoint": "localhost/v1"}, "llm_endpoint must be an address"),
            ({"llm_endpoint": f"http://127.0.0.1:{held.getsockname()[1]}?k={KEY}"}, "cannot reach"),
            ({"llm_model": None}, "llm_model is not set"),
            ({"llm_key": "two words"}, "llm_key may hold no spaces"),
            ({"llm_max_concurrent": 0}, 'to "0": it must be a whole number from 1 to 256'),
            ({"llm_cache_enabled": "maybe"}, "must be true or false"),
        ]:
            project.settings = dict(good)
            project.set(**change)
            assert cause in project.run(*LABELS, status=2)[1]
    assert model.requests == []


def test_a_key_in_the_address_reaches_no_output_and_no_file(project, model, server):
    project.add(shaders=1)
    address = model.url.replace("//", "//me:Login-1234@") + "?v=1&k=Query%2F1234"
    project.set(llm_endpoint=address, chat_endpoint=address, llm_key=None, chat_key=None)

    def repeated(handler):
        login = handler.seen.headers["authorization"].split()[1]
        return f"Login-1234 Query/1234 {handler.seen.path} {login}"

    shown = []
    for step, ending in [
        (lambda it: status(401, repeated(it))(it), 2),
        (lambda it: page(repeated(it))(it), 2),
        (lambda it: say(LABEL | {"detail": repeated(it)})(it), 0),
    ]:
        model.usual = step
        shown += project.run("ask", "Why?", status=ending)
        shown += project.run(*LABELS, status=ending)
        server.client.assist(1, ["labels"], afresh=True)
    assert "[hidden] [hidden] /v1/chat/completions?v=1&k=[hidden] [hidden]" in shown[1]
    shown += [str(data(server, it)) for it in ["logs", "jobs", "settings", "assistant/models"]]
    files = [it for it in project.dir.rglob("*") if it.is_file()]
    assert {"session.json", "llm_cache"} <= {part for it in files for part in it.parts}
    shown += [it.read_text("latin-1") for it in files]
    for key in ["Login-1234", "Query/1234", "Query%2F1234", "bWU6TG9naW4tMTIzNA"]:
        assert not any(key in text for text in shown), key


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("drawscope.toml", 'chat_endpoint = "{}"'),
        (".env", "PYSDP_CHAT_API_ENDPOINT={}"),
        ("config.ini", "ChatApiEndpoint={}"),
    ],
)
def test_the_working_folder_cannot_send_the_users_key_elsewhere(project, model, file, line):
    (project.folder / "drawscope.toml").unlink()
    saved = project.folder / "home/drawscope/drawscope.toml"
    saved.parent.mkdir(parents=True)
    (project.folder / file).write_text(line.format(model.url))
    model.usual = say("Hello")

    def ask(own, status=0, **variables):
        saved.write_text(f'chat_model = "chat"\n{own}')
        return project.run(
            "ask", "Hi", status=status, XDG_CONFIG_HOME=saved.parents[1], **variables
        )

    own = f'chat_key = "{KEY}"\n'
    for _, errors in [ask(own, 2), ask("", 2, DRAWSCOPE_CHAT_KEY=KEY)]:
        assert f"{file}, in the working folder, so it is not sent the key" in errors
    assert model.requests == []
    ask("")
    ask(own, DRAWSCOPE_CHAT_ENDPOINT=model.url)
    ask(f'{own}chat_endpoint = "{model.url}/chat/completions"')
    (project.folder / "secrets.ini").write_text("ChatApiKey=the-folders")
    ask(own)
    sent = [it.headers.get("authorization") for it in model.requests]
    assert sent == [None, f"Bearer {KEY}", f"Bearer {KEY}", "Bearer the-folders"]


def test_a_wrong_key_stops_the_batch(project, model):
    project.add(draws=20, shaders=20)
    project.set(llm_max_concurrent=2)
    model.usual = status(401)
    project.run(*LABELS, status=2)
    assert 1 <= len(model.requests) <= 2
    assert model.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_retries_wait_as_long_as_the_server_asks(project, model):
    project.add(shaders=1)
    until = []

    def dated(handler):
        until.append(int(time.time()) + 3)
        status(503, retry_after=email.utils.formatdate(until[0], usegmt=True))(handler)

    model.script = [status(429, retry_after=1.2), dated, cut_off(""), say(LABEL)]
    usage = project.json(*LABELS)["tasks"][0]["usage"]
    first, second, third, fourth = (request.at for request in model.requests)
    assert second - first >= 1.2
    assert third >= until[0]
    assert fourth - third >= 1.5, "the third back-off is 2 s, less a quarter at most"
    assert (usage["requests"], usage["prompt_tokens"], usage["uncounted"]) == (4, 100, 1)


def test_retries_end_and_never_repeat_words_that_were_shown(project, model):
    project.add(shaders=1)
    model.usual = status(500, retry_after=0)
    assert "tried 4 times" in project.run(*LABELS, status=2)[1]
    model.usual = cut_off("So far")
    assert project.run("ask", "Why?", status=2)[0] == "So far\n"
    assert len(model.requests) == 5


def test_silence_times_out(project, model):
    project.add(shaders=1)
    project.set(llm_timeout=0.2, chat_timeout=0.2)
    model.usual = hang()
    assert "timed out: llm_timeout allows a silence of 0.2 s" in project.run(*LABELS, status=2)[1]
    model.usual = hang("So far")
    assert "timed out: chat_timeout" in project.run("ask", "Why?", status=2)[1]


def test_requests_run_side_by_side_up_to_the_limit(project, model):
    project.add(draws=9, shaders=9)
    project.set(llm_max_concurrent=3)
    three, waiting, counts = threading.Barrier(3, timeout=100), [], []

    def held(handler):
        waiting.append(handler)
        three.wait()
        time.sleep(0.1)
        counts.append(len(waiting))
        waiting.remove(handler)
        say(LABEL)(handler)

    model.usual = held
    project.run(*LABELS)
    assert max(counts) == 3


def test_an_interrupt_closes_the_connection_and_keeps_the_answers_so_far(project, model):
    project.add()
    project.set(llm_max_concurrent=1)
    model.script = [say(LABEL), hang()]
    process = project.start(*LABELS)
    eventually(lambda: len(model.requests) == 2)
    process.send_signal(signal.SIGINT)
    assert "cancelled" in process.communicate()[1]
    assert process.returncode == 2
    assert project.labels() == [("llm", 2), ("rule", 2)]


def test_parameters_that_a_server_refuses_are_left_out(project, model):
    project.add(shaders=1)
    model.script = [
        status(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        status(400, "'temperature' does not support 0"),
        status(400, "response_format json_schema is unavailable"),
        say('<think>hm</think>\n```json\n{"category": "ui", "confidence": 1}\n```', usage=None),
    ]
    assert "no token count for 1 answer" in project.run(*LABELS)[0]
    assert set(model.requests[-1].body) == {"model", "messages", "max_completion_tokens"}
    assert project.rows("SELECT DISTINCT category, confidence FROM labels") == [("UI", 0.99)]


def test_the_cache_is_bounded_and_can_be_passed_by(project, model):
    project.add()
    model.usual = say(LABEL)

    def requests(**settings):
        project.set(**settings)
        project.run("assist", "--forget-labels")
        return project.json(*LABELS)["tasks"][0]["usage"]["requests"]

    assert [requests(), requests(), requests(llm_model="other")] == [2, 0, 2]
    assert requests(llm_cache_override=True, llm_cache_size=3) == 2
    assert len(list((project.dir / "llm_cache").iterdir())) <= 3
    assert requests(llm_cache_override=False, llm_cache_enabled=False) == 2
    used = "SELECT sum(requests), sum(cached), sum(completion_tokens) FROM model_usage"
    assert project.rows(used) == [(8, 2, 56)]


def test_https_trusts_only_the_systems_certificates(project, tmp_path):
    for name in ["own", "other"]:
        line = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        line += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        line += f" -keyout {name}.key -out {name}.pem"
        subprocess.run(line.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "own.pem", tmp_path / "own.key")
    with stand_in_model(tls) as model:
        project.set(chat_endpoint=model.url)
        model.usual = say("Hello")
        assert "certificate" in project.run("ask", "Hi", status=2, SSL_CERT_FILE="other.pem")[1]
        assert model.requests == []
        assert project.run("ask", "Hi", SSL_CERT_FILE="own.pem")[0] == "Hello\n"
