// Package storepath takes local paths and URLs apart, and has the names that outputs reserve.
package storepath

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/seqtool/seqtool/internal/lazyregexp"
)

var (
	fullURL = lazyregexp.New(`^([a-zA-Z][a-zA-Z0-9+.-]+)://([^/]*)`)
	// Hadoop prints a URL that has no host with one slash. Any other name before ":/" is a local directory.
	shortURL = lazyregexp.New(`^(?i)(file|hdfs|s?webhdfs|viewfs|har|s3[an]?|gs|abfss?|wasbs?|dbfs|maprfs):/`)
)

// SplitURL cuts "hdfs://host/path" into "hdfs", "host" and "/path". A local path has no scheme.
func SplitURL(url string) (scheme, authority, path string) {
	if !strings.Contains(url, ":/") {
		return "", "", url
	}
	if match := fullURL().FindStringSubmatch(url); match != nil {
		return strings.ToLower(match[1]), match[2], url[len(match[0]):]
	}
	if match := shortURL().FindStringSubmatch(url); match != nil {
		return strings.ToLower(match[1]), "", url[len(match[0])-1:]
	}
	return "", "", url
}

// Scheme returns the "hdfs" of "hdfs://host/path" or "hdfs:/path", and "" for a local path.
func Scheme(path string) string {
	scheme, _, _ := SplitURL(path)
	return scheme
}

// IsSeparator reports whether r stands between the names of a path.
func IsSeparator(r rune) bool { return r == '/' || r == os.PathSeparator }

// Base returns the last name in a local path or a URL.
func Base(path string) string {
	end := len(path)
	for end > 0 && IsSeparator(rune(path[end-1])) {
		end--
	}
	start := end
	for start > 0 && !IsSeparator(rune(path[start-1])) {
		start--
	}
	return path[start:end]
}

// Parent keeps a URL's two slashes, which package path would not.
func Parent(path string) string {
	path = strings.TrimRight(filepath.ToSlash(path), "/")
	slash := strings.LastIndexByte(path, '/')
	if slash < 0 {
		return "."
	}
	return path[:slash]
}
