package main

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/catalog"
)

const modulePath = "github.com/hookledger/hookledger/"

// wholeProgram starts everything for a test, so it stands above the rest of its folder.
const wholeProgram = "internal/testkit/apptest"

// layers lists every part of the program. A part imports only itself and the layers before its own.
var layers = [][]string{
	{"migrations", "static", "internal/fault", "internal/loop", "internal/payload", "internal/outbound", "internal/seal", "internal/pack"},
	{"internal/money", "internal/signature", "internal/jq"},
	{"internal/provider", "internal/db", "internal/archive", "internal/localpg"},
	{"internal/catalog", "internal/spread"},
	{"internal/config", "internal/audit", "internal/testkit"},
	{"internal/ledger", "internal/traffic", "internal/route", "internal/registry", "internal/refusal"},
	{"internal/intake", "internal/setup"},
	{"internal/delivery", "internal/search", "internal/staff"},
	{"internal/sso"},
	{"internal/payments", "internal/replay", "internal/retention"},
	{"internal/gap", "internal/privacy"},
	{"internal/condition"},
	{"internal/alert"},
	{"internal/listen", "internal/demo", "internal/bench"},
	{"views"},
	{"web"},
	{"cmd"},
	{wholeProgram},
}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	root := os.DirFS("../..")
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		// A test may start the whole program to prove one package.
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			return err
		}
		part, layer := partOf(path.Dir(name))
		if layer < 0 {
			t.Errorf("%s is in no layer: add %s to the list", name, part)
			return nil
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), modulePath)
			if other, otherLayer := partOf(imported); ours && other != part && otherLayer >= layer {
				t.Errorf("%s imports %s, which is not in a layer before %s", name, imported, part)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func partOf(dir string) (part string, layer int) {
	part, rest, _ := strings.Cut(dir, "/")
	if dir == wholeProgram {
		part = dir
	} else if part == "internal" {
		name, _, _ := strings.Cut(rest, "/")
		part += "/" + name
	}
	return part, slices.IndexFunc(layers, func(parts []string) bool { return slices.Contains(parts, part) })
}

// mayNameProviders are the folders in which code, and not only tests, may know one provider from another.
var mayNameProviders = []string{
	"internal/catalog/", "internal/demo/", "internal/bench/", "internal/testkit/", "cmd/hookledger/benchsuite/",
}

var (
	classAttribute = regexp.MustCompile(`class="[^"]*"`) // "square" is also a kind of button
	branchOnName   = regexp.MustCompile(`Provider(\.Name|\.Title)? [!=]= "[^"]|switch .*\.Provider(\.Name|\.Title)? \{`)
)

// providerRule returns a check of one file, which gives the lines that know a provider and should not.
func providerRule() func(name, text string) []string {
	// These are kept out whether or not the catalog has them.
	titles, folders := []string{"PayPal", "Adyen", "Square"}, []string{}
	for _, p := range catalog.All {
		if folders = append(folders, "internal/provider/"+strings.ReplaceAll(p.Name, "-", "")); p.Money != nil {
			titles = append(titles, regexp.QuoteMeta(p.Title))
		}
	}
	either := strings.Join(titles, "|")
	// A whole word, or a part of an identifier: "isStripe" and "stripe_id", but not "striped".
	named := regexp.MustCompile(`((^|[^a-zA-Z])(?i:` + either + `)|` + either + `)($|[^a-z])`)
	imported := regexp.MustCompile(`"` + modulePath + `(` + strings.Join(folders, "|") + `)["/]`)
	return func(name, text string) (faults []string) {
		within := func(folder string) bool { return strings.HasPrefix(name, strings.TrimSuffix(folder, "/")+"/") }
		if strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, "_templ.go") ||
			slices.ContainsFunc(slices.Concat(mayNameProviders, folders), within) {
			return nil
		}
		for i, line := range strings.Split(classAttribute.ReplaceAllString(text, ""), "\n") {
			if named.MatchString(line) || imported.MatchString(line) || branchOnName.MatchString(line) {
				faults = append(faults, fmt.Sprintf("%s:%d: %s", name, i+1, strings.TrimSpace(line)))
			}
		}
		return faults
	}
}

func TestOnlyAProvidersFolderKnowsIt(t *testing.T) {
	t.Parallel()
	root, check := os.DirFS("../.."), providerRule()
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" && path.Ext(name) != ".templ" {
			return err
		}
		text, err := fs.ReadFile(root, name)
		for _, fault := range check(name, string(text)) {
			t.Errorf("%s\n\tlet the provider say this, through a field of provider.Provider", fault)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheRuleAboutProvidersFindsEachWayOfKnowingOne(t *testing.T) {
	t.Parallel()
	check := providerRule()
	for _, c := range []struct {
		name, text string
		faults     int
	}{
		{"internal/replay/a.go", `names := []string{"stripe"}`, 1},
		{"internal/payments/a.go", "// as Paddle has them\nfunc isShopifyOrder()\nconst ADYEN_KEY = 1", 3},
		{"internal/provider/a.go", `paypalID := 1`, 1},
		{"internal/provider/feed/a.go", `h.Get("Stripe-Should-Retry")`, 1},
		{"views/a.templ", `<p class="note">Square sent this</p>`, 1},
		{"web/a.go", `"` + modulePath + `internal/provider/github"`, 1},
		{"web/a.go", `"` + modulePath + `internal/provider/github/githubsim"`, 1},
		{"internal/config/a.go", `if source.Provider != "slack" {`, 1},
		{"internal/config/a.go", `switch source.Sender.Provider.Name {`, 1},

		{"views/a.templ", `<button class="button square">striped, squared</button>`, 0},
		{"web/a.go", `"` + modulePath + `internal/provider/feed"` + "\n" + `if c.Provider != "" {`, 0},
		{"internal/provider/stripe/a.go", "Stripe", 0},
		{"internal/demo/a.go", "Stripe", 0},
		{"internal/replay/a_test.go", "Stripe", 0},
	} {
		if got := check(c.name, c.text); len(got) != c.faults {
			t.Errorf("%s, holding %q: got %q, want %d faults", c.name, c.text, got, c.faults)
		}
	}
}
