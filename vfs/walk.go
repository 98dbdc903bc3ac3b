package vfs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Hidden reports whether Hadoop passes over an entry of this name.
func Hidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

// Walk calls visit for each file at or below root, in name order, until it
// returns false. Of each folder it takes the entries that choose returns.
// What cannot be listed or is no plain file is visited with its Err set.
func Walk(fsys FS, root Info, choose func(entries []Info) []Info, visit func(Info) bool) bool {
	var walk func(at Info, above []string) bool
	walk = func(at Info, above []string) bool {
		var entries []Info
		switch {
		case at.Err != nil:
		case at.Size < 0 && above != nil:
			at.Err = fmt.Errorf("%s is not a plain file", at.Path)
		case at.Dir && at.Link && slices.ContainsFunc(above, func(dir string) bool {
			loops, _ := fsys.Contains(at.Path, dir)
			return loops
		}):
			at.Err = fmt.Errorf("%s links to a folder above itself", at.Path)
		case at.Dir:
			entries, at.Err = fsys.ReadDir(at.Path)
		}
		if at.Err != nil || !at.Dir {
			return visit(at)
		}
		for _, entry := range choose(entries) {
			if !walk(entry, append(above, at.Path)) {
				return false
			}
		}
		return true
	}
	return walk(root, nil)
}

// Glob returns what a path names. If nothing has that very name, it is a pattern
// with *, ?, [a-z] and {a,b}, and wildcards pass over hidden entries.
// To match nothing is an [fs.ErrNotExist]. A match that cannot be examined has its Err set.
func Glob(fsys FS, pattern string) ([]Info, error) {
	info, err := fsys.Stat(pattern)
	if err == nil {
		return []Info{info}, nil
	}
	if !strings.ContainsAny(pattern, "*?[{") {
		return nil, err
	}
	var matches []Info
	for _, p := range expandBraces(pattern) {
		found, err := glob(fsys, p, 0)
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
	}
	if len(matches) == 0 {
		return nil, &fs.PathError{Op: "match", Path: pattern, Err: fs.ErrNotExist}
	}
	slices.SortFunc(matches, func(a, b Info) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(matches, func(a, b Info) bool { return a.Path == b.Path }), nil
}

// glob expands a pattern whose first literal bytes are not to be read as wildcards.
func glob(fsys FS, pattern string, literal int) ([]Info, error) {
	wild := strings.IndexAny(pattern[literal:], "*?[")
	if wild < 0 {
		info, err := fsys.Stat(pattern)
		return only(info, err), unlessMissing(err)
	}
	dir := pattern[:strings.LastIndexFunc(pattern[:literal+wild], isSeparator)+1]
	name, rest := pattern[len(dir):], ""
	if end := strings.IndexFunc(name, isSeparator); end >= 0 {
		name, rest = name[:end], name[end:]
	}
	entries, err := fsys.ReadDir(Join(dir, "."))
	if err != nil {
		return nil, unlessMissing(err)
	}
	var matches []Info
	for _, entry := range entries {
		base := Base(entry.Path)
		matched, err := path.Match(name, base)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
		if !matched || Hidden(base) && !Hidden(name) || rest != "" && !entry.Dir && entry.Err == nil {
			continue
		}
		if entry.Err != nil {
			matches = append(matches, Info{Path: dir + base, Err: entry.Err})
			continue
		}
		found, err := glob(fsys, dir+base+rest, len(dir+base))
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
	}
	return matches, nil
}

func only(info Info, err error) []Info {
	if err != nil {
		return nil
	}
	return []Info{info}
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func expandBraces(pattern string) []string {
	closing := strings.IndexByte(pattern, '}')
	opening := strings.LastIndexByte(pattern[:max(closing, 0)], '{')
	if opening < 0 {
		return []string{pattern}
	}
	var patterns []string
	for choice := range strings.SplitSeq(pattern[opening+1:closing], ",") {
		patterns = append(patterns, expandBraces(pattern[:opening]+choice+pattern[closing+1:])...)
	}
	return patterns
}
