package contract

import "regexp"

// SecretName matches the names of arguments and columns that probably hold a secret.
var SecretName = regexp.MustCompile(`(?i)pass(word|wd|phrase|code)|pwd|secret|token|api_?key|private_?key|credential|authorization|(^|_)(pin|otp|ssn|salt|hash)($|_)`)
