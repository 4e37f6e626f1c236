package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Conversion is what decides, beside a snapshot's own .gitattributes, how git writes a blob to disk.
type Conversion struct {
	// Settings are the keys and values for line endings and filters, in the order that git read them.
	Settings [][2]string
	// Attributes are those of info/attributes, and UserAttributes those of core.attributesFile.
	Attributes, UserAttributes string
}

// Conversion reads the repository's settings for line endings and filters.
func (r *Repo) Conversion(ctx context.Context) (Conversion, error) {
	records, err := r.fields(ctx, "config", "-z", "--get-regexp", `^(core\.(autocrlf|eol|attributesfile)|filter\..*\.(clean|smudge|process))$`)
	if err != nil && !exitedWith(err, 1) {
		return Conversion{}, err
	}
	home, _ := os.UserHomeDir()
	userFile := personalFile("attributes")
	var c Conversion
	for _, record := range records {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		c.Settings = append(c.Settings, [2]string{key, value})
		if key != "core.attributesfile" {
			continue
		}
		userFile = value
		if rest, ok := strings.CutPrefix(value, "~/"); ok {
			userFile = filepath.Join(home, rest)
		}
	}
	c.Attributes = readOptional(filepath.Join(r.CommonDir, "info", "attributes"))
	c.UserAttributes = readOptional(userFile)
	return c, nil
}

// readOptional returns the text of a file that git can do without, or "".
func readOptional(name string) string {
	data, _ := os.ReadFile(name)
	return string(data)
}

// UsesLFS reports whether Git LFS is set up.
func (c Conversion) UsesLFS() bool {
	return slices.ContainsFunc(c.Settings, func(setting [2]string) bool { return strings.HasPrefix(setting[0], "filter.lfs.") })
}

// checkoutConfig makes git write every entry, with all cores. Git LFS gets an empty server, so that
// a file which was never downloaded stays a pointer, as it is in the working tree.
var checkoutConfig = []string{
	"-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "checkout.workers=0", "-c", "core.safecrlf=false",
	"-c", "lfs.url=file:///", "-c", "lfs.skipdownloaderrors=true", "-c", "lfs.transfer.maxretries=1", "-c", "lfs.transfer.maxretrydelay=0",
}

// CheckOut writes files below dir as a checkout would: with the repository's filters and line
// endings, under the .gitattributes that are in dir or among the files. The files must be sorted
// by path, and it is an error if one exists.
func (r *Repo) CheckOut(ctx context.Context, dir string, files []Entry) error {
	_, err := r.fieldsIn(ctx, dir, files, "checkout-index", "--all")
	return err
}

// ModifiedIn lists those of the files, sorted by path, that are missing below dir or that git would
// now store with other content or another mode.
func (r *Repo) ModifiedIn(ctx context.Context, dir string, files []Entry) ([]string, error) {
	return r.fieldsIn(ctx, dir, files, "ls-files", "-z", "--modified")
}

// fieldsIn runs a command with dir for the working tree and an index of only the given files.
func (r *Repo) fieldsIn(ctx context.Context, dir string, files []Entry, args ...string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	temp, err := os.MkdirTemp("", "gatepost-index-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	index := filepath.Join(temp, "index")
	if err := r.writeIndex(index, files, nil); err != nil {
		return nil, err
	}
	elsewhere := r.with("GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+index)
	elsewhere.Root = dir
	return elsewhere.fields(ctx, slices.Concat(distrustConfig, checkoutConfig, args)...)
}
