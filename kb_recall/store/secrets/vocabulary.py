"""The words that tell talk about credentials from credentials."""

from __future__ import annotations

import re


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


CREDENTIALS = word_set("password passwd passphrase pass pwd pw secret secrets token tokens key keys creds credentials")
# They mark a value that was never real.
STAND_INS = word_set("your yourpassword dummy fake sample replace replaceme insert todo tbd foobar")
# Defaults of images and tutorials, which everyone knows.
STOCK_PASSWORDS = word_set("""
    admin guest root test testing user pass passwd password secret token postgres mysql mariadb mongo redis rabbitmq
    minio minioadmin elastic keycloak grafana airflow vagrant docker localstack oracle x-oauth-basic mypassword mysecret
    mysecretpassword mypass testpass testpassword devpassword rootpassword abc foo
""")
# What a name is followed by when it is about a credential, and holds none: TOKEN_URL, secretName, password_hash.
ATTRIBUTES = word_set("""
    id ids uuid guid arn name names label alias ref reference file filename path dir url uri endpoint host address
    hash hashed digest sha checksum fingerprint thumbprint salt algorithm alg type kind format encoding version length
    len size count limit ttl expiry expires expiration lifetime timeout age at date time policy pattern regex rule
    rules field column header param prefix suffix hint prompt message error store manager provider source backend env
    var encoder hasher hashers bucket validator class strategy method mode scope scopes issuer audience user username
    stdin command pub public rotation
""")
# What comes before "key" or "token" when it finds or tells apart, and opens nothing.
NOT_FOR_ACCESS = word_set("""
    public pub publishable site host cache idempotency idempotence dedup dedupe deduplication primary foreign partition
    sort shard range row object s3 routing lookup index unique composite map redis storage lock translation i18n issue
    project flag gpg pgp kms page next continuation cursor pagination sync resume cancellation design color colour
    correlation trace recv
""")
# What else a random-looking value may be said to be.
_IDENTIFIERS = word_set("""
    id ids uuid guid ulid kid jti sid commit sha hash hashes hashed digest checksum fingerprint thumbprint etag revision
    rev nonce salt cursor public publishable integrity serial name named called
""")
_THINGS_WITH_IDS = word_set("pod trace request ticket branch build")
_GRAMMAR = word_set("""
    a an the and or not no non of in on at to by for from with without per via as is are be was it its this that when if
    only same see ask must should can cannot too never always none null nil true false yes undefined unknown unset set
    you we they he she me us them my our their his her what whatever which who how where each every any all some one
    has have had does do did will would but so than then into after before between over under about again now also
""")
_SOFTWARE = word_set("""
    db database env environ config conf cfg settings options opts args params props data value values var vars local
    self req request ctx context input output form body field user username login account auth admin api app client
    server service prod production staging dev default new old current plain plaintext text raw hash salt string str
    bytes number boolean char chars character characters digits length long short minimum maximum min max case
    sensitive insensitive empty blank missing wrong invalid valid incorrect weak strong random auto optional mandatory
    vault keychain keyring manager store file prompt enter type reset forgot confirm read write time use lower upper
    lowercase uppercase alphanumeric hidden secure private internal external temporary specific url safe stdin
    passwort kennwort passe senha wachtwoord bitwarden lastpass keepass
""")
_INFLECTED = r".{3,10}(?:[^e]ed|able|ible|tion|[^fl]ly)|.{4,}ing"
# Terms of the trade with digits in them, which would otherwise pass for chosen or random.
_JARGON = r"""(?ix)(?<![a-z\d])(?:
    argon2(?:id|i|d)? | pbkdf2 | (?:hmac)?sha-?\d{1,3} | md[45] | blake[23][bs]? | crc32 | (?:aes|rsa|des)-?\d{1,4}
    | a\d{3}(?:gcm|kw) | x?chacha20 | poly1305 | (?:ed|x|curve)(?:25519|448) | secp\d{3}[kr]1 | p-?256
    | [hrep]s(?:256|384|512)
    | base(?:16|32|58|62|64)(?:url)? | b64 | utf-?(?:8|16|32) | utf8mb4 | latin1 | oauth[12] | auth0 | x\.?509
    | pkcs\#?\d+ | k[38]s | i18n | l10n | a11y | e2e | s3 | ec2 | 2fa | fido2 | (?:ip|uuid|tls|sig|ntlm)?v\d{1,2}
    | uuid[1-8] | u?int\d+ | 1password | (?:rfc|iso)-?\d+ | aws4
    | gcm | cbc | jwt | hmac | bcrypt | scrypt | ssh | xml
)(?![a-z\d])"""


def words_in(name: str) -> list[str]:
    """The words of a sentence or an identifier, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])", name)]


def without_jargon(value: str) -> str:
    return re.sub(_JARGON, "", value)


def names_an_id(text: str) -> bool:
    return not _IDENTIFIERS.isdisjoint(words_in(text))


def speaks_of_an_id(text: str) -> bool:
    """By name, or by a thing that has one."""
    return names_an_id(text) or not _THINGS_WITH_IDS.isdisjoint(words_in(text))


def is_about_software(value: str) -> bool:
    return any(word in CREDENTIALS or word in _SOFTWARE for word in words_in(value))


def is_a_description(value: str) -> bool:
    """One such word may be chance in a passphrase of four, but not in a sentence."""
    words = words_in(value)
    describing = [word for word in words if _describes(word)]
    if " " in value:
        return bool(describing)
    return len(describing) * 3 >= len(words)


def _describes(word: str) -> bool:
    return word in _GRAMMAR or is_about_software(word) or bool(re.fullmatch(_INFLECTED, word))
