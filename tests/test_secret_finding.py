import socket

import pytest

from memtend.language import secret_shapes, secrets

BODY = (
    "q7Zr2LmX9vTb4Kd8Wn3Hs6Yc1Pf5Gj0AeUoI"  # keys are put together here, so that no scanner takes this file for a leak
)
HELD = [
    ("My OpenAI key is {}.", f"sk-proj-{BODY}"),
    ("I use {} for billing", f"sk-proj-{BODY}_{BODY[:9]}"),
    ("I use {} for billing", "sk-proj-abc123def456ghi789"),
    ("Claude: `{}`", f"sk-ant-api03-{BODY}"),
    ("push with {}, then tag", f"ghp_{BODY}"),
    ("({})", "AKIA" + "J4QZ7R2LMX5VTB3K"),
    ("Slack has {}", f"xoxb-1234567890-987654321-{BODY[:24]}"),
    ("{} opens the forum", f"forum_sk_{BODY}"),
    ("https://api.telegram.org/bot{}", f"1234567890:{BODY[:35]}"),
    ("session {}", f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.{BODY}"),
    ("postgres://bo:{}@host/app", "pw"),
    ("redis://:{}@cache:6379", "p@ss!w0rd"),
    ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", f"{BODY}\n{BODY}\nAb=="),
    ("The billing database password is {}.", "Tr0ub4dor&3"),
    ("The password for the staging box is {} and it expires soon.", "swordfish"),
    ("The wifi password is {}", "correct-horse-battery"),
    ('My passphrase is "{}".', "open the pod bay"),
    ("I changed my password to {} yesterday.", "hunter2"),
    ("{} is my email password.", "Hunter2!x"),
    ("- **Password**: `{}`", "letmein"),
    ("- **API Key:** {}", "9f86d081884c7d659a2feaa0c55ad015"),
    ("| Admin password | {} |", "s3cr3t-9"),
    ("export PGPASSWORD={}", "zebrafish"),
    ("DB_PASS='{}'", "a b c 1"),
    ('{{"clientSecret": "{}"}}', BODY),
    ('{{\\"api_key\\": \\"{}\\"}}', BODY),
    ("curl -H 'Authorization: Bearer {}' x", BODY),
    ("https://x.test/a?token={}&page=2", BODY),
    ("log in with password {} please", "Winter2024"),
    ("Open https://app.test/password-reset/{} today", BODY),
    ("The verification code is {}.", "K7-42QX"),
    ("The wifi key is {}", "blue-Tiger-99"),
    ("api key {} works", "abc123def456"),
    ("login: admin / {}", "Passw0rd!"),
    ("- **Grafana login:** `ops@corp.test` / `{}`", "hunter22"),
    ("The credentials for the router are admin/{}.", "Winter2024"),
    ("Sign in as root:{} first", "t0ps3cret"),
    ("Test account: qa / {}", "Summer2025"),
    ("user: bo, pass: {}", "hunter22"),
    ("mysql -u root -p{} shop", "swordfish"),
    ("Run `mysqldump -h db -p'{}' shop`", "a b"),
    ("psql-like: tool --password {} --host db", "swordfish"),
    ("sshpass -p {} ssh -p 2222 bo@host", "letmein"),
    ("curl -s -u bo:{} https://x.test", "letmein"),
    ("docker login -u bo -p {} registry.test", "letmein"),
    ("redis-cli -h cache -a {} ping", "letmein"),
    ("CREATE USER bo IDENTIFIED BY '{}';", "letmein"),
    ("My PIN is {}.", "4821"),
    ("My card is {}.", "4111 1111 1111 1111"),
    ("Seed phrase: {}", "witch collapse practice feed shame open despair creek road again ice least"),
]
HARMLESS = [
    "The password is required.",
    "The password is wrong.",
    "The password is stored in 1Password.",
    "The password is 12 characters long.",
    "The password was changed on 2024-03-01.",
    "Password: see the vault",
    "password: str",
    "password = os.environ['DB_PASSWORD']",
    "API_KEY=your-api-key-here",
    "OPENAI_API_KEY=sk-...",
    "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
    "token: ${GITHUB_TOKEN}",
    "The API key is in ~/.config/app/credentials.json",
    "API key: STRIPE_SECRET_KEY",
    "postgresql://USER:PASSWORD@HOST:PORT/NAME",
    "postgres://bo:<password>@host/app",
    "http://localhost:8080/users/@bo",
    "Fixed in commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b.",
    "Order 123e4567-e89b-12d3-a456-426614174000 shipped.",
    f"The call was call_{BODY}.",
    f"Public key: {BODY}",
    "Token: 0x6B175474E89094C44Da98b954EedeAC495271d0F",
    "The key is consistency, and the secret is butter.",
    "The token limit is 128000.",
    "Use sk-learn-compatible-estimators and key-value-store-settings.",
    "Pin 2024 as the year. Pin numpy to 2.0.",
    "Login: Google / OAuth2",
    "Login: https://app.test/v2/login",
    "Login is at localhost:8080",
    "Account: acme / eu-west-1",
    "User: docs/setup2.md",
    "Tests that pass: 1204",
    "Second pass: cleanup",
    "mysql -u root -p shop",
    "mysql -P3306 --protocol=tcp -p$DB_PASSWORD",
    "Start mysql, then run mkdir -pv logs",
    "docker run -p 8080:80 -u 1000:1000 mysql",
    "docker login --password-stdin",
    "The --password flag is deprecated.",
    'curl -u "$USER:$TOKEN" https://x.test',
    "Tracking number 4111111111111111.",
]


@pytest.mark.parametrize(("around", "value"), HELD)
def test_exactly_the_value_is_masked(around, value):
    shown = secrets.masked(around.format(value))
    assert shown == around.format(secrets.MASK)
    assert not secrets.find(shown)


@pytest.mark.parametrize("text", HARMLESS)
def test_hashes_placeholders_and_prose_are_left_alone(text):
    assert secrets.find(text) == []


def test_a_value_given_away_once_is_masked_everywhere():
    data = {"reason": "hunter2 became hunter3", "notes": ["The password is hunter2.", {"password": "hunter3"}], "n": 1}
    assert "hunter" not in str(secrets.masked_data(data))


def test_the_scanner_opens_no_connection(monkeypatch):
    secret_shapes._scanner()
    monkeypatch.setattr(socket, "socket", None)
    assert [found.kind for found in secrets.find(f"ghp_{BODY}")] == ["GitHub Token"]
