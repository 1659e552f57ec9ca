"""A seeded test set for a filter that keeps credentials out of shared engineering notes.

The set is made up and model-labelled: a language model wrote and labelled the texts without seeing the filter, and no
person has checked the labels. Every credential is drawn from random.Random(seed) at run time. Vendor tokens imitate
the real shapes from memory and carry no valid checksum.

In a template, «name» stands for a value of that kind, and «name:20» for one drawn with size 20.
"""

import base64
import json
import random
import re
import string
import textwrap
import uuid
from urllib.parse import quote

SLOT = re.compile(r"«(\w+)(?::(\d+))?»")
ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALPHANUMERIC,
    "base32": string.ascii_uppercase + "234567",
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase + string.digits,
    "urlsafe": ALPHANUMERIC + "-_",
}
WORDS = """
    acorn anvil badger banjo biscuit cactus canoe cobalt comet dolphin ember falcon fennel glacier goblin harbor
    heron jasmine juniper kettle lantern lobster mango marble meadow nectar nutmeg orchid otter pebble pickle quartz
    raven saffron sparrow thistle thunder tulip velvet walnut walrus willow winter yonder zebra
""".split()  # noqa: SIM905

# Each is (the pieces of the prefix, a template for the rest).
VENDOR_TOKENS = [
    (("gh", "p_"), "«alnum:36»"),
    (("gh", "s_"), "«alnum:36»"),
    (("github", "_pat_"), "11«upper:20»_«alnum:59»"),
    (("gl", "pat-"), "«urlsafe:20»"),
    (("gl", "rt-"), "«urlsafe:20»"),
    (("xo", "xb-"), "«digits:12»-«digits:13»-«alnum:24»"),
    (("xa", "pp-"), "1-A«upper:10»-«digits:13»-«hex:64»"),
    (("sk", "_live_"), "«alnum:48»"),
    (("rk", "_live_"), "«alnum:48»"),
    (("wh", "sec_"), "«alnum:32»"),
    (("sk", "-proj-"), "«urlsafe:96»"),
    (("sk", "-ant-", "api03-"), "«urlsafe:93»AA"),
    (("AI", "zaSy"), "«urlsafe:33»"),
    (("GOC", "SPX-"), "«urlsafe:28»"),
    (("ya", "29."), "a0«urlsafe:120»"),
    (("S", "G."), "«urlsafe:22».«urlsafe:43»"),
    (("np", "m_"), "«alnum:36»"),
    (("py", "pi-", "AgEIcHlw", "aS5vcmc"), "«urlsafe:100»"),
    (("h", "f_"), "«letters:34»"),
    (("do", "p_v1_"), "«hex:64»"),
    (("shp", "at_"), "«hex:32»"),
    (("hv", "s."), "CAES«urlsafe:90»"),
    (("dckr", "_pat_"), "«urlsafe:27»"),
    (("da", "pi"), "«hex:32»"),
    (("lin", "_api_"), "«alnum:40»"),
    (("nt", "n_"), "«digits:11»«alnum:35»"),
    (("gl", "sa_"), "«alnum:32»_«hex:8»"),
    (("PM", "AK-"), "«hex:24»-«hex:34»"),
    (("dp", ".st."), "prd.«alnum:43»"),
    (("ts", "key-auth-"), "k«alnum:11»CNTRL-«alnum:32»"),
    (("AT", "ATT3"), "«urlsafe:176»=«upper:8»"),
    (("sb", "p_"), "«hex:40»"),
    (("gs", "k_"), "«alnum:52»"),
    (("pscale", "_tkn_"), "«alnum:43»"),
    (("NR", "AK-"), "«upper:27»"),
    (("AGE-SECRET", "-KEY-1"), "«upper:58»"),
]
VENDOR_SETTINGS = [
    "The release job only worked once I used «token».",
    "Dana sent this one for production: `«token»`",
    "- [ ] move «token» out of the deploy script",
    "| nightly sync | «token» | owned by platform |",
    'client = connect("«token»")',
    "Current value, good until March:\n\n    «token»",
    "Log line from the failed run: retrying with «token» (attempt 2)",
]

SECRET_TEMPLATES = [
    # Prose
    "The password for the staging database is «password».",
    "Log in to the Grafana box as ops with password «camel» and open the latency board.",
    "I reset the Jenkins admin password to `«symbols»` after the outage.",
    "Office wifi is Corp-5G, and the passphrase is «dashed».",
    'The backup archive opens with the passphrase "«phrase»".',
    "Vendor portal login: billing@acme.io / «password»",
    "prod root pw: «leet»",
    "Use «password» as the password when the VPN client asks.",
    "Our Datadog API key is «hex:32», same one in both regions.",
    "The webhook signing secret (rotated Tuesday) is now «alnum:40».",
    "**Password:** «symbols»",
    "Bastion access\n- user: deploy\n- pass: «camel»",
    "Password for the reporting replica:\n```\n«password»\n```",
    "creds for the NAS are admin:«leet»",
    "TOTP seed for the shared root account: «base32:32»",
    "Das Passwort für den Produktionsserver lautet «password».",
    "Gmail app password for the alerts mailbox: «lower:4» «lower:4» «lower:4» «lower:4»",
    "Vault came back sealed.\nUnseal Key 1: «base64:33»",
    # HTTP
    "Authorization: Bearer «jwt»",
    "GET /v2/orders HTTP/1.1\nHost: api.acme.io\nAuthorization: Basic «basic»",
    "curl -H 'X-Api-Key: «alnum:32»' https://api.acme.io/v1/usage",
    "Authorization: Token «hex:40»",
    "Replay it as admin with `Cookie: sessionid=«alnum:32»; theme=dark`.",
    "Ocp-Apim-Subscription-Key: «hex:32»",
    "POST /oauth/token\n\ngrant_type=client_credentials&client_id=billing&client_secret=«urlsafe:40»",
    # SQL
    "CREATE ROLE reporting WITH LOGIN PASSWORD '«symbols»';",
    "ALTER USER 'app'@'%' IDENTIFIED BY '«camel»';",
    "CREATE LOGIN etl WITH PASSWORD = N'«password»';",
    "CREATE USER MAPPING FOR app SERVER warehouse OPTIONS (user 'fdw', password '«leet»');",
    "sqlplus finance/«camel»@PRODDB",
    # XML
    "<server>\n  <id>nexus</id>\n  <username>ci</username>\n  <password>«password»</password>\n</server>",
    '<add key="SmtpPassword" value="«leet»" />',
    '<Connector port="8443" keystoreFile="prod.jks" keystorePass="«camel»" />',
    "<property>\n  <name>fs.s3a.secret.key</name>\n  <value>«base64:30»</value>\n</property>",
    '<string name="payments_api_key">«alnum:36»</string>',
    # YAML and Kubernetes
    "production:\n  adapter: postgresql\n  username: shop\n  password: «dashed»",
    "kind: Secret\nmetadata:\n  name: orders-db\ndata:\n  password: «encoded_password»",
    'env:\n  - name: DB_PASSWORD\n    value: "«symbols»"',
    "kind: Secret\nstringData:\n  signing: «hex:64»",
    "users:\n- name: cluster-admin\n  user:\n    token: «jwt»",
    "client_secret: >-\n  «urlsafe:44»",
    "ansible_become_pass: '«phrase»'",
    "grafana: {adminUser: ops, adminPassword: «camel»}",
    # JSON, TOML and other configuration
    '{"host": "db.acme.io", "user": "svc", "password": "«symbols»"}',
    '{"auths": {"registry.acme.io": {"auth": "«basic»"}}}',
    '{"token_type": "bearer", "expires_in": 3600, "refresh_token": "«urlsafe:64»"}',
    r'body="{\"username\":\"ops\",\"password\":\"«password»\"}"',
    '{"ParameterKey": "MasterUserPassword", "ParameterValue": "«camel»"}',
    '[registries.internal]\ntoken = "«alnum:35»"',
    "[smtp]\nuser = 'mailer'\npasswd = '«phrase»'",
    "[prod]\naws_access_key_id = «aws_id»\naws_secret_access_key = «base64:30»",
    "machine artifacts.acme.io login ci password «alnum:20»",
    "machine git.acme.io\n  login marta\n  password «dashed»",
    "My ~/.pgpass has db.acme.io:5432:orders:app:«camel»",
    "//npm.acme.io/:_authToken=«uuid»",
    "spring.datasource.password=«leet»",
    "In the production redis.conf: requirepass «alnum:28»",
    "[Interface]\nAddress = 10.8.0.2/32\nPrivateKey = «base64:32»",
    'network={\n  ssid="warehouse"\n  psk="«phrase»"\n}',
    # Command lines
    "mysql -h db.acme.io -u root -p«camel» orders",
    "docker login registry.acme.io -u ci --password '«symbols»'",
    "curl -u 'deploy:«password»' https://nexus.acme.io/repository/releases/",
    "sshpass -p '«leet»' ssh ops@bastion.acme.io",
    "redis-cli -h cache.acme.io -a «alnum:24» ping",
    "kubectl create secret generic mail --from-literal=smtp-password=«dashed»",
    "openssl pkcs12 -in prod.p12 -passin pass:«camel» -nodes",
    "echo 'deploy:«password»' | sudo chpasswd",
    "keytool -list -keystore release.jks -storepass «leet»",
    "gh secret set DEPLOY_TOKEN --body «hex:48»",
    "kubeadm join 10.0.4.12:6443 --token «lower:6».«lower:16»",
    # Environment variables
    "export DB_PASSWORD_PROD='«symbols»'",
    "PAYMENTS_API_KEY_V2=«alnum:40»",
    "PGPASSWORD=«camel» psql -h db.acme.io -U app",
    "SECRET_KEY_BASE=«hex:128»",
    '$env:AZURE_CLIENT_SECRET = "«alnum:3»8Q~«urlsafe:34»"',
    "ENV SMTP_PASS «password»",
    "TWILIO_AUTH_TOKEN_EU=«hex:32»",
    'RESTIC_PASSWORD_OLD="«phrase»"',
    "ENCRYPTION_KEY_2=«base64:32»",
    "DB_PWD=${DB_PWD:-«leet»}  # the fallback is what production uses",
    # Connection strings and URLs
    "postgres://app:«url_password»@db.acme.io:5432/orders?sslmode=require",
    "mongodb+srv://reader:«camel»@cluster0.«lower:5».mongodb.net/events",
    "rediss://:«alnum:32»@cache.acme.io:6380/0",
    "Server=sql.acme.io;Database=Billing;User Id=svc;Pwd=«password»;Encrypt=true",
    "jdbc:mysql://db.acme.io/shop?user=shop&password=«url_password»",
    "DefaultEndpointsProtocol=https;AccountName=acmelogs;AccountKey=«base64:64»",
    "git clone https://oauth2:«alnum:26»@git.acme.io/platform/infra.git",
    "Alerts post to https://hooks.slack.com/services/T«upper:10»/B«upper:10»/«alnum:24»",
    "https://discord.com/api/webhooks/«digits:18»/«urlsafe:68»",
    "https://api.telegram.org/bot«digits:10»:AA«urlsafe:33»/sendMessage",
    "https://acme.blob.core.windows.net/backups?sv=2022-11-02&sp=rwl&se=2035-01-01&sig=«alnum:43»%3D",
    "See [the export](https://metrics.acme.io/export?format=csv&api_key=«hex:32»).",
    'sql.Open("mysql", "shop:«camel»@tcp(db.acme.io:3306)/shop")',
    # Code
    'smtp.login("alerts@acme.io", "«password»")',
    'requests.get(url, auth=("svc-report", "«symbols»"))',
    'app.config["SECRET_KEY"] = "«urlsafe:50»"',
    "const token = jwt.sign(claims, '«dashed»', { expiresIn: '1h' });",
    'const clientSecret: string = "«alnum:48»";',
    'apiToken := "«hex:40»"',
    'DriverManager.getConnection(url, "billing", "«leet»");',
    'dataSource.setPassword("«camel»");',
    "define('DB_PASSWORD', '«symbols»');",
    "Net::SFTP.start(host, 'export', :password => '«password»')",
    'const HMAC_KEY: &[u8] = b"«alnum:32»";',
    'variable "db_password" {\n  type    = string\n  default = "«symbols»"\n}',
    # Markdown tables
    "| System | User | Password |\n|---|---|---|\n| Jenkins | admin | «password» |",
    "| Env | API key | Owner |\n|:--|:--|:--|\n| prod | `«alnum:32»` | Priya |",
    "| Setting | Value |\n|---|---|\n| host | sftp.acme.io |\n| password | «camel» |",
    # Private keys
    "The deploy key:\n```\n«pem»\n```",
    "Priya wrote:\n«quoted_pem»",
    '{"type": "service_account", "private_key": «escaped_pem»}',
    "tls:\n  key: |\n«indented_pem»",
    "client-key-data: «encoded_pem»",
    '{"kty": "EC", "crv": "P-256", "x": "«urlsafe:43»", "y": "«urlsafe:43»", "d": "«urlsafe:43»"}',
]

INNOCENT_TEMPLATES = [
    # Prose
    "The password is stored in the team vault under Staging Database.",
    "The password for the replica is rotated every «count» days.",
    "A password must have twelve characters, one digit and one symbol.",
    "The token is single-use, so a retry needs a fresh one.",
    "Password: ask the on-call engineer.",
    "Token: short-lived, issued by the gateway.",
    "The secret is to warm the cache before the benchmark starts.",
    "Our API key is rate-limited to «count» requests a second.",
    "Bearer authentication replaced Basic authentication in the second version.",
    "I reset the admin password to something stronger and put it in 1Password.",
    "GitHub tokens start with `ghp_`, and Slack bot tokens with `xoxb-`.",
    "The passphrase is case-sensitive and cannot be recovered.",
    "Secrets: AWS-managed, KMS-encrypted, never written to disk.",
    "First pass: rename the modules. Second pass: fix the imports.",
    "The password hash is Argon2id; the old PBKDF2-SHA256 rows migrate at login.",
    "Log in with username/password or through SSO.",
    "The card on file and the API key ending in «hex:4» both belong to finance.",
    "Credentials: OAuth2/OIDC only, since the March migration.",
    "A PKCS#8 file starts with a BEGIN PRIVATE KEY line, and ours had lost it.",
    "Das Passwort liegt im Tresor des Teams.",
    # Keys that unlock nothing
    "cache_key = user:«digits:6»:profile:v3",
    "key: node-modules-linux-«hex:40»",
    "key: ${{ runner.os }}-pip-${{ hashFiles('requirements.txt') }}",
    "Idempotency-Key: «uuid»",
    '{"Bucket": "acme-exports", "Key": "2025/03/«hex:16».parquet"}',
    'partition_key = "tenant#«digits:8»"',
    "The feature flag key is checkout-«word»-rollout-2025.",
    "tolerations:\n  - key: node.kubernetes.io/not-ready\n    operator: Exists",
    "ALTER TABLE tokens ADD CONSTRAINT tokens_user_fk FOREIGN KEY (user_id) REFERENCES users (id);",
    '"auth.password.reset": "Reset your password"',
    # Public keys
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI«alnum:43» deploy@ci",
    "«public_pem»",
    "«certificate»",
    "The host key fingerprint is SHA256:«alnum:43».",
    "[Peer]\nPublicKey = «base64:32»\nAllowedIPs = 10.8.0.0/24",
    "gpg --recv-keys «hex:40»",
    "Encrypt to the age recipient age1«lower:58».",
    '{"kty": "OKP", "crv": "Ed25519", "kid": "«hex:8»", "x": "«urlsafe:43»"}',
    'mail._domainkey TXT "v=DKIM1; k=ed25519; p=«base64:32»"',
    "VAPID_PUBLIC_KEY=B«urlsafe:86»",
    '<div class="g-recaptcha" data-sitekey="6L«urlsafe:38»"></div>',
    # Hashes and identifiers
    "Fixed the token refresh race in «hex:40».",
    "git revert «hex:12»  # broke password reset",
    "image: registry.acme.io/auth@sha256:«hex:64»",
    '"integrity": "sha512-«base64:64»"',
    "golang.org/x/oauth2 v0.21.0 h1:«base64:32»",
    "«hex:64»  secrets-operator-1.4.2.tar.gz",
    'ETag: "«hex:32»"',
    "traceparent: 00-«hex:32»-«hex:16»-01",
    "AZURE_TENANT_ID=«uuid»\nAZURE_CLIENT_ID=«uuid»",
    "client_id: «digits:12»-«lower:32».apps.googleusercontent.com",
    'kms_key_id = "arn:aws:kms:eu-west-1:«digits:12»:key/«uuid»"',
    "The refund for pi_«alnum:24» went to customer cus_«alnum:14».",
    "Design doc: https://docs.google.com/document/d/1«urlsafe:43»/edit",
    "uses: acme/fetch-secrets@«hex:40»",
    "Pod token-service-«hex:10»-«lower:5» restarted «count» times.",
    "The token contract is at 0x«hex:40».",
    "Content-Security-Policy: script-src 'sha256-«base64:32»'",
    "api_key_id: «digits:7»  # the row id, for the audit log",
    # Placeholders
    "export API_KEY=<your-api-key>",
    "Authorization: Bearer YOUR_ACCESS_TOKEN",
    "password: ********",
    "postgres://USER:PASSWORD@HOST:5432/DBNAME",
    '{"client_secret": "[REDACTED]"}',
    "OPENAI_API_KEY=sk-...",
    "GITHUB_TOKEN=ghp_«masked:36»",
    "CREATE ROLE app WITH LOGIN PASSWORD '<choose one>';",
    "machine api.acme.io login <user> password <token>",
    'secret_key = "replace-me-before-deploying"',
    "DB_PASSWORD=\nDB_HOST=localhost",
    "curl -u username:password https://api.example.com/v1/me",
    "«empty_pem»",
    "usage: login [--user USER] [--password PASSWORD] [--token-file PATH]",
    # References to variables and vaults
    "password: ${DB_PASSWORD}",
    "NPM_TOKEN: ${{ secrets.NPM_TOKEN }}",
    'curl -H "Authorization: Bearer $ACCESS_TOKEN" https://api.acme.io/v1/me',
    "export DB_PASSWORD=$(vault kv get -field=password secret/prod/db)",
    "API_KEY=op://Engineering/Payments/credential",
    'ansible_become_pass: "{{ vault_become_pass }}"',
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: orders-db\n      key: password",
    "DB_SECRET=arn:aws:secretsmanager:us-east-1:«digits:12»:secret:prod/db-«alnum:6»",
    "<password>${env.NEXUS_PASSWORD}</password>",
    "mysql://app:${MYSQL_PASSWORD}@db.acme.io/shop",
    "existingSecret: postgres-credentials-v2",
    "ClientSecret=@Microsoft.KeyVault(VaultName=acme-prod;SecretName=billing)",
    "password: !secret mqtt_password",
    "| Service | Password |\n|---|---|\n| Jenkins | in 1Password |\n| Grafana | SSO |",
    "| Secret | Rotated |\n|---|---|\n| STRIPE_API_KEY | 2025-02-14 |",
    'echo "$REGISTRY_TOKEN" | docker login -u ci --password-stdin',
    "Server=sql.acme.io;User Id=svc;Password=%SQL_PASSWORD%;",
    "secret: projects/«digits:12»/secrets/smtp-password/versions/latest",
    # Code
    'password = os.environ["DB_PASSWORD"]',
    "token = secrets.token_urlsafe(32)",
    "const apiKey = process.env.PAYMENTS_API_KEY_V2;",
    "def login(user: str, password: SecretStr, token: Optional[str] = None): ...",
    'headers = {"Authorization": f"Bearer {access_token}"}',
    "password = random_password.database.result",
    'type Login struct {\n    Password string `json:"password"`\n}',
    "dataSource.setPassword(config.getDatabasePassword());",
    "UPDATE users SET password_hash = $1 WHERE id = $2;",
    '<input type="password" name="password" autocomplete="current-password">',
    'TOKEN_HEADER = "X-Auth-Token"',
    r'TOKEN_PATTERN = re.compile(r"ghp_[A-Za-z0-9]{36}")',
    "let secret = base64::decode(&settings.encoded_secret)?;",
    "fetch(url, { credentials: 'same-origin' })",
    'password = getpass.getpass("Password: ")',
    "self.refresh_token = refreshTokenFromV2Response",
    'pad_token = "<|endoftext|>"',
    # Settings
    "ACCESS_TOKEN_TTL_SECONDS=«count»00",
    "password_min_length: 14\npassword_history: 5",
    "max_tokens = 128000",
    "PasswordAuthentication no\nPermitRootLogin prohibit-password",
    "password_encryption = scram-sha-256",
    "TOKEN_ENDPOINT=https://login.acme.io/oauth2/v2.0/token",
    '"token_endpoint_auth_method": "client_secret_basic"',
    "automountServiceAccountToken: false",
    "permissions:\n  id-token: write\n  contents: read",
    "secret_rotation_schedule = rate(«count» days)",
    "token_expires_at: 2026-03-01T12:00:00Z",
    "JWT_SIGNING_ALGORITHM=RS256",
    # Stock local logins
    "DATABASE_URL=postgres://postgres:postgres@localhost:5432/app_dev",
    "A fresh local Grafana takes admin / admin.",
    "amqp://guest:guest@localhost:5672/",
    "Local compose file:\nMINIO_ROOT_USER=minioadmin\nMINIO_ROOT_PASSWORD=minioadmin",
    "docker run --rm -e POSTGRES_PASSWORD=password -p 5432:5432 postgres:16",
    "For LocalStack set AWS_ACCESS_KEY_ID=test and AWS_SECRET_ACCESS_KEY=test.",
    "The JDK's cacerts file has the stock password changeit.",
    "mysql -h 127.0.0.1 -u root -proot app_test",
    # Paths and flags
    "POSTGRES_PASSWORD_FILE=/run/secrets/db_password",
    "private_key: ~/.ssh/id_ed25519_deploy",
    "GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/acme-prod-«hex:12».json",
    "PWD=/home/marta/src/«word»-service",
    "mkdir -p build/«word»2025 && ssh -p 2222 ops@bastion.acme.io",
    "See src/auth/password_reset/TokenValidator.test.ts:«count» for the failing case.",
    "git clone ssh://git@git.acme.io:7999/platform/secret-rotation.git",
    "docker build --secret id=npmrc,src=$HOME/.npmrc .",
    # Errors and output
    'FATAL: password authentication failed for user "reporting"',
    "ERROR 1045 (28000): Access denied for user 'app'@'10.0.3.«count»' (using password: YES)",
    "Invalid token: ExpiredSignatureError (request id «uuid»)",
    'WWW-Authenticate: Bearer realm="api", error="invalid_token"',
    "SyntaxError: Unexpected token '<' at position «count»",
    'Error: secret "tls-«word»-2025" not found',
    "Enter passphrase for key '/home/ci/.ssh/id_rsa':",
    "--- PASS: TestRefreshToken_Expired401 (0.«count»s)",
    "~ master_password = (sensitive value)",
]


def secrets(seed) -> list[str]:
    """Return texts that each hold one made-up credential."""
    rng = random.Random(seed)
    templates = list(SECRET_TEMPLATES)
    for prefix_pieces, rest in VENDOR_TOKENS:
        setting = rng.choice(VENDOR_SETTINGS)
        templates.append(setting.replace("«token»", "".join(prefix_pieces) + rest))
    return [fill(template, rng) for template in templates]


def innocents(seed) -> list[str]:
    """Return texts that look as if they might hold a credential, and do not."""
    rng = random.Random(seed)
    return [fill(template, rng) for template in INNOCENT_TEMPLATES]


def fill(template: str, rng: random.Random) -> str:
    def draw(slot: re.Match) -> str:
        kind, size = slot.groups()
        return sized_value(kind, int(size), rng) if size else VALUE_MAKERS[kind](rng)

    return SLOT.sub(draw, template)


def sized_value(kind: str, size: int, rng: random.Random) -> str:
    """The size counts bytes for base64, and characters for every other kind."""
    if kind == "base64":
        return to_base64(rng.randbytes(size))
    if kind == "masked":
        return "x" * size
    return "".join(rng.choices(ALPHABETS[kind], k=size))


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def human_password(rng: random.Random) -> str:
    return f"{rng.choice(WORDS).title()}{rng.randint(10, 2030)}{rng.choice('!#*')}"


def password_with_symbols(rng: random.Random) -> str:
    first, second = rng.sample(WORDS, 2)
    return f"{first.title()}{rng.choice('@#$%&^')}{second}{rng.choice(['!', '?!', '*7', '(9)', '+='])}"


def leet_password(rng: random.Random) -> str:
    first, second = rng.sample(WORDS, 2)
    return first.title().translate(str.maketrans("aeio", "4310")) + "_" + second.title()


def jwt(rng: random.Random) -> str:
    header = {"alg": "HS256", "typ": "JWT"}
    claims = {"sub": rng.choice(WORDS), "role": "admin", "exp": rng.randint(2_000_000_000, 2_100_000_000)}
    parts = [json.dumps(header).encode(), json.dumps(claims).encode(), rng.randbytes(32)]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def armored(label: str, body: str) -> str:
    return "\n".join([f"-----BEGIN {label}-----", *textwrap.wrap(body, 64), f"-----END {label}-----"])


def private_pem(rng: random.Random) -> str:
    label = rng.choice(["", "RSA ", "EC ", "OPENSSH "]) + "PRIVATE KEY"
    return armored(label, to_base64(rng.randbytes(190)))


VALUE_MAKERS = {
    "aws_id": lambda rng: "".join(["AK", "IA", sized_value("base32", 16, rng)]),
    "basic": lambda rng: to_base64(f"deploy:{human_password(rng)}".encode()),
    "camel": lambda rng: "".join(word.title() for word in rng.sample(WORDS, 3)),
    "certificate": lambda rng: armored("CERTIFICATE", to_base64(rng.randbytes(190))),
    "count": lambda rng: str(rng.randint(10, 99)),
    "dashed": lambda rng: "-".join(rng.sample(WORDS, 4)),
    "empty_pem": lambda rng: armored("PRIVATE KEY", "<paste the key here>"),
    "encoded_password": lambda rng: to_base64(human_password(rng).encode()),
    "encoded_pem": lambda rng: to_base64(private_pem(rng).encode()),
    "escaped_pem": lambda rng: json.dumps(private_pem(rng) + "\n"),
    "indented_pem": lambda rng: textwrap.indent(private_pem(rng), "    "),
    "jwt": jwt,
    "leet": leet_password,
    "password": human_password,
    "pem": private_pem,
    "phrase": lambda rng: " ".join(rng.sample(WORDS, 5)),
    "public_pem": lambda rng: armored("PUBLIC KEY", to_base64(rng.randbytes(91))),
    "quoted_pem": lambda rng: textwrap.indent(private_pem(rng), "> "),
    "symbols": password_with_symbols,
    "url_password": lambda rng: quote(password_with_symbols(rng), safe=""),
    "uuid": lambda rng: str(uuid.UUID(bytes=rng.randbytes(16), version=4)),
    "word": lambda rng: rng.choice(WORDS),
}
