package hdfs

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/siteconf"
)

func TestUmasks(t *testing.T) {
	for text, want := range map[string]fs.FileMode{"077": 0o077, "22": 0o022, "u=rwx,g=rx,o=": 0o027, "a=rx,u+w,o-x": 0o023, "a=rwx,o=": 0o007} {
		got, err := parseUmask(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
	_, err := parseUmask("099")
	require.Error(t, err)
}

func TestMountTables(t *testing.T) {
	conf := siteconf.Conf{"fs.defaultFS": "viewfs://c", "fs.viewfs.mounttable.c.link./a/b": "hdfs://one/x/", "fs.viewfs.mounttable.c.linkFallback": "hdfs://two"}
	for url, want := range map[string]string{"viewfs://c/a/b/f": "hdfs://one/x/f", "viewfs:///a/b": "hdfs://one/x", "viewfs://c/a/bb": "hdfs://two/a/bb"} {
		got, err := followLink(conf, url)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := followLink(conf, "viewfs://c/a")
	require.ErrorContains(t, err, "above the links")
}

func TestPlainHTTPNeverStandsInForAProtectedWire(t *testing.T) {
	standIn := func(name, value string, isEncrypted bool) (client, error) {
		conf := siteconf.Conf{"fs.defaultFS": "hdfs://nn", "dfs.namenode.http-address": "0.0.0.0:1", "dfs.namenode.https-address": "nn:2", name: value}
		return (&site{conf: conf, authority: "nn"}).standIn("this", isEncrypted)
	}
	plain, err := standIn("", "", false)
	require.NoError(t, err)
	assert.Equal(t, []string{"nn:1"}, plain.(*web).addresses)
	secure, err := standIn("dfs.http.policy", "HTTPS_ONLY", true)
	require.NoError(t, err)
	assert.Equal(t, "https", secure.(*web).scheme)

	_, err = standIn("", "", true)
	require.ErrorContains(t, err, "no HTTPS")
	for name, value := range map[string]string{"hadoop.rpc.protection": "privacy", "dfs.data.transfer.protection": "integrity", "dfs.encrypt.data.transfer": "true"} {
		_, err = standIn(name, value, false)
		require.ErrorContains(t, err, "no HTTPS", name)
	}
}

// A scriptedConn reads what a name node would send, and keeps what it is sent.
type scriptedConn struct {
	net.Conn
	script io.Reader
	sent   bytes.Buffer
}

func (c *scriptedConn) Read(p []byte) (int, error)  { return c.script.Read(p) }
func (c *scriptedConn) Write(p []byte) (int, error) { return c.sent.Write(p) }

func TestTheHandshakeWithAToken(t *testing.T) {
	// A length, an empty header, and a message with only its state.
	const negotiate, challenge, success = "00000004 00 02 1001", "00000004 00 02 1003", "00000004 00 02 1000"
	server := &scriptedConn{script: bytes.NewReader(fixture.Hex(t, negotiate+success+"ff"))}
	conn := &tokenConn{Conn: server}
	seen, err := io.ReadAll(conn)
	require.NoError(t, err)
	assert.Equal(t, fixture.Hex(t, negotiate+challenge+success+"ff"), seen)
	fmt.Fprint(conn, "an answer to the challenge")
	fmt.Fprint(conn, "a call")
	assert.Equal(t, "a call", server.sent.String())
}

func TestWebHDFSGoesOnAfterABrokenConnection(t *testing.T) {
	const content = "0123456789"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case r.URL.Path == "/data":
			offset := fixture.Int(t, query.Get("offset"))
			w.Header().Set("Content-Length", strconv.Itoa(len(content)-offset))
			fmt.Fprint(w, content[offset:min(offset+3, len(content))])
		case r.URL.Path != "/webhdfs/v1/a b+;":
			http.Error(w, `{"RemoteException":{"exception":"FileNotFoundException"}}`, http.StatusNotFound)
		case query.Get("op") == "OPEN":
			http.Redirect(w, r, "/data?"+r.URL.RawQuery, http.StatusTemporaryRedirect)
		default:
			fmt.Fprint(w, `{"FileStatus":{"type":"FILE","length":10,"fileId":7}}`)
		}
	}))
	defer server.Close()
	t.Setenv("HADOOP_CONF_DIR", strings.TrimSuffix(fixture.Write(t, t.TempDir(), "core-site.xml", "<configuration/>"), "core-site.xml"))
	fsys, root := New(), "webhdfs://"+server.Listener.Addr().String()

	file, err := fsys.Open(t.Context(), root+"/a b+;")
	require.NoError(t, err)
	defer file.Close()
	read, err := io.ReadAll(file)
	require.NoError(t, err)
	assert.Equal(t, content, string(read))
	_, err = fsys.Stat(t.Context(), root+"/none")
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestARenameThatIsDeclinedFails(t *testing.T) {
	for answer, succeeds := range map[string]bool{"": true, `{"boolean":true}`: true, `{"boolean":false}`: false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) }))
		err := newWeb(&site{}, []string{server.Listener.Addr().String()}, false).rename(t.Context(), "/a", "/b")
		assert.Equal(t, succeeds, err == nil, answer)
		server.Close()
	}
}
