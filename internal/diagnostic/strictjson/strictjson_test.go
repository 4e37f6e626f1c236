package strictjson

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

type order struct {
	Name  string   `json:"name" shape:"nonblank,max=5"`
	Size  string   `json:"size" shape:"optional,enum=small|large"`
	Count int      `json:"count" shape:"min=1,max=9"`
	Price *float64 `json:"price" shape:"nullable"`
	Parts []part   `json:"parts,omitempty" shape:"min=1"`
	Tags  []string `json:"tags" shape:"optional,nonblank"`
}

type part struct {
	Spare bool `json:"spare"`
}

const validOrder = `{"name":"bölts","size":"small","count":2,"price":1.5,"parts":[{"spare":true}],"tags":["a"]}`

func TestDecodeReadsADocumentHoweverItIsSpelled(t *testing.T) {
	want := &order{Name: "bölts", Size: "small", Count: 2, Price: new(1.5), Parts: []part{{true}}, Tags: []string{"a"}}
	for name, document := range map[string]string{
		"plain":                validOrder,
		"BOM and CRLF":         "\ufeff" + strings.ReplaceAll(validOrder, ",", ",\r\n") + "\r\n",
		"key in capitals":      strings.Replace(validOrder, `"name"`, `"NAME"`, 1),
		"choice in capitals":   strings.Replace(validOrder, `"small"`, `" Small "`, 1),
		"integer with a point": strings.Replace(validOrder, `2`, `2.0`, 1),
		"the exact key wins":   strings.Replace(validOrder, `{`, `{"Name":"other",`, 1),
		"unknown key":          strings.Replace(validOrder, `{`, `{"colour":1,`, 1),
	} {
		got, err := Decode[order]([]byte(document), AnyKeys)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestMissingAndNullAreTheZeroValue(t *testing.T) {
	got, err := Decode[order]([]byte(`{"name":"a","size":null,"count":1,"price":null,"parts":[{"spare":false}]}`), NoOtherKeys)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(&order{Name: "a", Count: 1, Parts: []part{{}}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeNamesTheFieldAtFault(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{`"bölts"`, `" "`, "name is blank"},
		{`"bölts"`, `"washer"`, "name has 6 characters: want at most 5"},
		{`"bölts"`, `null`, "name is null: want a JSON string"},
		{`"small"`, `"huge"`, `size is "huge": want one of small, large`},
		{`2`, `0`, "count is 0: want at least 1"},
		{`2`, `10`, "count is 10: want at most 9"},
		{`2`, `2.5`, "count is 2.5: want a JSON integer"},
		{`2`, `"2"`, `count is "2": want a JSON integer`},
		{`"price":1.5,`, ``, "price is missing"},
		{`[{"spare":true}]`, `[]`, "parts has 0 items: want at least 1"},
		{`[{"spare":true}]`, `{}`, "parts is {}: want a JSON array"},
		{`true`, `1`, "parts[0].spare is 1: want a JSON boolean"},
		{`true`, `true,"worn":true`, "parts[0].worn is not a key of this format"},
		{`["a"]`, `["a",""]`, "tags[1] is blank"},
		{`"bölts","size":"small"`, `"","size":""`, "name is blank\nsize is \"\": want one of small, large"},
		{validOrder, `[]`, "the document is []: want a JSON object"},
	} {
		document := strings.Replace(validOrder, test.from, test.to, 1)
		got, err := Decode[order]([]byte(document), NoOtherKeys)
		if got != nil || fmt.Sprint(err) != test.want {
			t.Errorf("%s: got %+v and %q, want %q", document, got, err, test.want)
		}
	}
}

func TestUnmarshalTellsWhyAFileIsNoJSON(t *testing.T) {
	for document, want := range map[string]string{
		" \r\n":                   "it is empty: want JSON",
		"Looks good to me":        `it is not JSON: it starts with "Looks good to me"`,
		`{"name": "a`:             "its JSON is cut off after 11 bytes",
		`{"parts": [{}`:           "its JSON is cut off after 13 bytes",
		"{\n\"name\": a,\n}":      "invalid JSON on line 2: ",
		"{\n\"count\": \"one\" }": "count on line 2 cannot be a JSON string",
	} {
		err := Unmarshal([]byte(document), new(order))
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: error %q, want %q", document, err, want)
		}
	}
}

func TestProblemsAreBounded(t *testing.T) {
	var problems Problems
	if err := problems.Err(); err != nil {
		t.Fatalf("no problem gives %v", err)
	}
	for i := range 15 {
		problems.Addf("p%d", i)
	}
	want := "p0\np1\np2\np3\np4\np5\np6\np7\np8\np9\np10\np11\nand 3 more"
	if got := problems.Err().Error(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSchemaIsInTheStrictForm(t *testing.T) {
	want := `{"type":"object","properties":{` +
		`"count":{"type":"integer"},` +
		`"name":{"type":"string"},` +
		`"parts":{"type":"array","items":{"type":"object","properties":{"spare":{"type":"boolean"}},"required":["spare"],"additionalProperties":false}},` +
		`"price":{"type":["number","null"]},` +
		`"size":{"type":["string","null"],"enum":["small","large",null]},` +
		`"tags":{"type":["array","null"],"items":{"type":"string"}}},` +
		`"required":["name","size","count","price","parts","tags"],"additionalProperties":false}`
	if diff := cmp.Diff(want, string(Schema[order]())); diff != "" {
		t.Error(diff)
	}
}

// Whatever Decode accepts keeps to the rules in the tags.
func FuzzDecodeKeepsTheRules(f *testing.F) {
	f.Add([]byte(validOrder))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := Decode[order](data, AnyKeys)
		if err != nil {
			return
		}
		nameFits := strings.TrimSpace(got.Name) != "" && utf8.RuneCountInString(got.Name) <= 5
		sizeFits := slices.Contains([]string{"", "small", "large"}, got.Size)
		countFits := 1 <= got.Count && got.Count <= 9
		if !nameFits || !sizeFits || !countFits || len(got.Parts) == 0 {
			t.Errorf("accepted %+v", got)
		}
	})
}
