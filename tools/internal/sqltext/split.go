package sqltext

// Split cuts tokens into statements, without comments or the semicolons between them.
// A semicolon inside parentheses (CREATE RULE) or a BEGIN ATOMIC body ends nothing.
func Split(tokens []Token) [][]Token {
	var statements [][]Token
	code := Code(tokens)
	start, parentheses, blocks := 0, 0, 0
	for i, token := range code {
		switch {
		case token.Is("("):
			parentheses++
		case token.Is(")"):
			parentheses--
		case token.Is("atomic") && i > 0 && code[i-1].Is("begin"), token.Is("case") && blocks > 0:
			blocks++
		case token.Is("end") && blocks > 0:
			blocks--
		case token.Is(";") && parentheses <= 0 && blocks == 0:
			if i > start {
				statements = append(statements, code[start:i])
			}
			start, parentheses = i+1, 0
		}
	}
	if start < len(code) {
		statements = append(statements, code[start:])
	}
	return statements
}

// Offset converts PostgreSQL's error position, in characters from 1, to a byte offset in sql.
func Offset(sql string, position int) int {
	for at := range sql {
		if position--; position <= 0 {
			return at
		}
	}
	return len(sql)
}
