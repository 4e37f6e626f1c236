package githubtest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// selection is a field of a GraphQL query, or an inline fragment if it has no name.
type selection struct {
	alias, name string
	args        object
	fields      []selection
}

var queryToken = regexp.MustCompile(`"[^"]*"|\.\.\.|\$?\w+|[{}():!\[\]]`)

// queryParser reads the part of GraphQL that clients of review threads need: one operation with
// aliases, arguments, variables and inline fragments.
type queryParser struct {
	tokens    []string
	variables object
}

func parseQuery(query string, variables object) ([]selection, error) {
	tokens := queryToken.FindAllString(query, -1)
	start := slices.Index(tokens, "{")
	if start < 0 || strings.Count(query, "{") != strings.Count(query, "}") {
		return nil, fmt.Errorf("unbalanced braces in %q", query)
	}
	p := &queryParser{tokens[start+1:], variables}
	return p.selections(), nil
}

func (p *queryParser) next() string {
	if len(p.tokens) == 0 {
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *queryParser) take(token string) bool {
	return len(p.tokens) > 0 && p.tokens[0] == token && p.next() != ""
}

func (p *queryParser) selections() []selection {
	var all []selection
	for len(p.tokens) > 0 && !p.take("}") {
		var s selection
		if p.take("...") {
			p.next() // on
			p.next() // the type
		} else {
			s.alias = p.next()
			s.name = s.alias
			if p.take(":") {
				s.name = p.next()
			}
		}
		if p.take("(") {
			s.args = p.pairs(")")
		}
		if p.take("{") {
			s.fields = p.selections()
		}
		all = append(all, s)
	}
	return all
}

func (p *queryParser) pairs(end string) object {
	pairs := object{}
	for len(p.tokens) > 0 && !p.take(end) {
		name := p.next()
		p.take(":")
		pairs[name] = p.value()
	}
	return pairs
}

func (p *queryParser) value() any {
	token := p.next()
	number, err := strconv.ParseFloat(token, 64)
	if err == nil {
		return number
	}
	if name, ok := strings.CutPrefix(token, "$"); ok {
		return p.variables[name]
	}
	if token == "{" {
		return p.pairs("}")
	}
	return strings.Trim(token, `"`)
}
