"""The secrets that we recognise by their shape or their place. To add a kind, add a row.

A row is (name, literals, pattern, sample). The pattern is compiled only when the lower-cased
text holds one of the literals. Its last group that matched is the secret, or else all of it.
The sample is split at "|" so that no scanner takes this file for a leak; a test joins it.
Repeats that can fail are bounded, which keeps every pattern linear in the text.
"""

_START = r"(?<![A-Za-z0-9])"

PATTERNS = (
    ("private-key", ("private key",),
     r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[\s\S]{0,12000}?-----END [A-Z ]{0,50}-----|(?:(?:\s|\\n){1,20}[A-Za-z0-9+/=]{16,})*)",
     "-----BEGIN RSA PRIV|ATE KEY-----\nMIIEowIBAAKCAQEA7bq1\n-----END RSA PRIVATE KEY-----"),
    ("api-key", ("sk-",),
     _START + r"(?<![_-])sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|(?=[\w-]{0,100}[A-Za-z0-9]{16})[\w-]{20,})",
     "sk-|ant-api03-Zx81kQ0pLm4Tn7Vb2Wc9"),
    ("aws-key", ("akia", "asia"), _START + r"A[KS]IA[A-Z0-9]{16}\b", "AKIA|Q3EGRZ7XWP4N2K6M"),
    ("github-token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
     _START + r"(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})", "ghp_|u8Jk2Lm9Qw4Er7Ty1Zx5Cv3Bn6As0Df2Gh4J"),
    ("gitlab-token", ("glpat-",), r"glpat-[\w-]{20,}", "glpat-|x7Kq2Lm9Qw4Er7Ty1Zx5"),
    ("slack-token", ("xox", "xapp-"), _START + r"(?:xox[abeprs]|xapp)-\d[\w-]{9,}", "xoxb-|1234567890-Ab3dEf6hIj9l"),
    ("webhook", ("hooks.slack.com", "/api/webhooks/"),
     r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
     "https://hooks.slack.com/services/|T01AB2CD3/B04EF5GH6/x7Kq2Lm9Qw4Er7Ty"),
    ("stripe-key", ("k_live_", "k_test_", "whsec_"),
     _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}", "sk_live_|51Hx7Kq2Lm9Qw4Er7Ty1Zx5C"),
    ("google-key", ("aiza", "ya29.", "gocspx-"),
     _START + r"(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})", "AIza|SyD4x7Kq2Lm9Qw4Er7Ty1Zx5Cv3Bn6As0Df"),
    ("service-token", ("npm_", "hf_", "pypi-", "dop_v1_", "shpat_", "gsk_", "xai-", "hvs."),
     _START + r"(?:(?:npm_|hf_|dop_v1_|shpat_|gsk_|xai-)[A-Za-z0-9]{30,}|(?:pypi-AgE|hvs\.)[\w-]{24,})",
     "npm_|u8Jk2Lm9Qw4Er7Ty1Zx5Cv3Bn6As0Df2Gh4J"),
    ("sendgrid-key", ("sg.",), _START + r"SG\.[\w-]{16,40}\.[\w-]{16,}", "SG.|x7Kq2Lm9Qw4Er7Ty1Zx5Cv.u8Jk2Lm9Qw4Er7Ty1Zx5"),
    ("jwt", ("eyj",), r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*", "eyJ|hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.x7Kq2Lm9Qw4Er7Ty"),
    ("password", ("://",), r"://[^\s:/@\[]{0,100}:(?![$<{%*\[])([^\s/]{1,200})@", "postgres://app:|s3cr3tpw@db/app"),
    ("password", ("://",), r"://([A-Za-z0-9_-]{20,200})@", "https://|9f8e7d6c5b4a39281706f5e4@git.example.com/app"),
    ("authorization", ("bearer ", "authorization"),
     r"(?i)(?:authorization[\"']?[:=] ?[\"']?(?:basic|token|bearer) |bearer (?=\S{0,200}\d))([\w.~+/=-]{12,})",
     "Authorization: Bearer |x7Kq2Lm9Qw4Er7Ty"),
    ("password", ("curl",), r"\bcurl\b[^\n]{0,300}? (?:-u|--user) ?[\"']?[^\s:]{1,100}:(?![$<{\[])([^\s\"']+)", "curl -u admin:|s3cr3tpw localhost"),
    ("password", ("mysql", "mariadb", "sshpass", "docker login", "redis-cli"),
     r"(?<![\w/-])(?:(?:mysql|mariadb)[^\n]{0,200}? -p|sshpass -p ?|docker login[^\n]{0,200}? -p |redis-cli[^\n]{0,200}? -a )[\"']?(?![$<{\[]|\d+:)([^\s\"']{3,})", "mysql -u root -p|s3cr3tpw app"),
)  # fmt: skip
