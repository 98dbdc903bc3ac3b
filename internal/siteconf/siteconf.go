// Package siteconf reads a Hadoop installation's settings.
package siteconf

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strings"

	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

// Conf holds settings by name.
type Conf = hadoopconf.HadoopConf

var reference = regexp.MustCompile(`\$\{[^${}\s]+\}`)

// Load reads core-site.xml, hdfs-site.xml and mapred-site.xml from
// HADOOP_CONF_DIR or the usual places. It trims values and expands ${name} and
// ${env.NAME} in them, as Hadoop does and the client library does not.
func Load() (Conf, error) {
	raw, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return nil, fmt.Errorf("read Hadoop's settings: %w", err)
	}
	conf := Conf{}
	for name, value := range raw {
		conf[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	const depth = 4
	for range depth {
		for name, value := range maps.Clone(conf) {
			conf[name] = reference.ReplaceAllStringFunc(value, func(ref string) string {
				inner := ref[2 : len(ref)-1]
				if variable, ok := strings.CutPrefix(inner, "env."); ok {
					return cmp.Or(os.Getenv(variable), ref)
				}
				return cmp.Or(conf[inner], ref)
			})
		}
	}
	return conf, nil
}

// DefaultFS returns the URL of the default file system, or "" if that is local.
func DefaultFS(conf Conf) string {
	url := cmp.Or(conf["fs.defaultFS"], conf["fs.default.name"])
	if strings.HasPrefix(url, "file:") {
		return ""
	}
	return url
}

// User returns the name to act under on a cluster without Kerberos.
func User() (string, error) {
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name, nil
	}
	me, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("set HADOOP_USER_NAME: %w", err)
	}
	return me.Username, nil
}

// ClientXML returns a core-site.xml with the settings that an HDFS client
// needs. Others, such as the keys of object stores, are left out.
func ClientXML(conf Conf) ([]byte, error) {
	type property struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	}
	var site struct {
		XMLName    xml.Name   `xml:"configuration"`
		Properties []property `xml:"property"`
	}
	for _, name := range slices.Sorted(maps.Keys(conf)) {
		for _, prefix := range []string{"dfs.", "fs.default", "fs.permissions.", "hadoop.security.authentication", "hadoop.rpc."} {
			if strings.HasPrefix(name, prefix) {
				site.Properties = append(site.Properties, property{name, conf[name]})
			}
		}
	}
	return xml.Marshal(site)
}
