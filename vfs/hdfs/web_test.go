//go:build unix

package hdfs_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/vfs/hdfs"
	"github.com/seqtool/seqtool/vfs/vfstest"
)

// A webServer answers WebHDFS's requests from a local directory. The tests in interop/cluster have a real one.
type webServer struct {
	root string
	// isGateway makes it HttpFS, which sends files itself, and renames as FileSystem.rename does.
	isGateway bool
	// intercept may answer a request in the server's place.
	intercept func(w http.ResponseWriter, op, path string) (answered bool)
}

type object = map[string]any

func serveWeb(t *testing.T, settings string) (_ hdfs.FS, url, root string) {
	return webServer{}.start(t, settings)
}

func (s webServer) start(t *testing.T, settings string) (_ hdfs.FS, url, root string) {
	s.root = t.TempDir()
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	site := fixture.Write(t, t.TempDir(), "core-site.xml", "<configuration>"+settings+"</configuration>")
	t.Setenv("HADOOP_CONF_DIR", filepath.Dir(site))
	return hdfs.New(), "webhdfs://" + server.Listener.Addr().String(), s.root
}

func (s webServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	op := query.Get("op")
	if s.intercept != nil && s.intercept(w, op, r.URL.Path) {
		return
	}
	if (op == "OPEN" && !s.isGateway || op == "CREATE") && !query.Has("datanode") {
		http.Redirect(w, r, r.URL.RequestURI()+"&datanode", http.StatusTemporaryRedirect)
		return
	}
	answer, err := s.do(w, r)
	if err != nil {
		class := "IOException"
		if errors.Is(err, fs.ErrNotExist) {
			class = "FileNotFoundException"
		}
		w.WriteHeader(http.StatusForbidden)
		answer = object{"RemoteException": object{"exception": class, "message": err.Error()}}
	}
	if answer != nil {
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func (s webServer) do(w http.ResponseWriter, r *http.Request) (answer object, _ error) {
	path, query := s.root+strings.TrimPrefix(r.URL.Path, "/webhdfs/v1"), r.URL.Query()
	mode, _ := strconv.ParseUint(query.Get("permission"), 8, 9)
	switch query.Get("op") {
	case "GETFILESTATUS":
		status, err := statusOf(path, "")
		return object{"FileStatus": status}, err
	case "LISTSTATUS":
		entries, err := os.ReadDir(path)
		var all []object
		for _, entry := range entries {
			status, _ := statusOf(path, entry.Name())
			all = append(all, status)
		}
		return object{"FileStatuses": object{"FileStatus": all}}, err
	case "MKDIRS":
		return nil, os.MkdirAll(path, fs.FileMode(mode))
	case "RENAME":
		if s.isGateway {
			return object{"boolean": renameIfFree(path, s.root+query.Get("destination"))}, nil
		}
		return nil, syscall.Rename(path, s.root+query.Get("destination"))
	case "DELETE":
		if query.Get("recursive") == "true" {
			return nil, os.RemoveAll(path)
		}
		return nil, os.Remove(path)
	case "SETPERMISSION":
		return nil, os.Chmod(path, fs.FileMode(mode))
	case "CREATE":
		content, err := io.ReadAll(r.Body)
		return nil, errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, fs.FileMode(mode)))
	case "OPEN":
		content, err := os.ReadFile(path)
		offset, _ := strconv.Atoi(query.Get("offset"))
		if err == nil {
			w.Header().Set("Content-Type", "application/octet-stream")
			_, _ = w.Write(content[offset:])
		}
		return nil, err
	}
	return nil, errors.ErrUnsupported
}

func renameIfFree(from, to string) bool {
	if info, err := os.Stat(to); err == nil && info.IsDir() {
		to = filepath.Join(to, filepath.Base(from))
	}
	_, err := os.Stat(to)
	return err != nil && os.Rename(from, to) == nil
}

func statusOf(dir, name string) (object, error) {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil {
		return nil, fs.ErrNotExist
	}
	status := object{
		"pathSuffix": name, "type": "DIRECTORY", "fileId": info.Sys().(*syscall.Stat_t).Ino,
		"permission": strconv.FormatUint(uint64(info.Mode().Perm()), 8), "modificationTime": info.ModTime().UnixMilli(),
	}
	if !info.IsDir() {
		status["type"], status["length"] = "FILE", info.Size()
	}
	return status, nil
}

func TestWebHDFSConforms(t *testing.T) {
	fsys, url, _ := serveWeb(t, "")
	vfstest.Run(t, fsys, url+"/suite")
}

func TestOutputsStayPrivate(t *testing.T) {
	fsys, url, root := serveWeb(t, "<property><name>fs.permissions.umask-mode</name><value>077</value></property>")
	modeOf := func(name string) fs.FileMode {
		info, err := os.Stat(root + name)
		require.NoError(t, err)
		return info.Mode().Perm()
	}
	require.NoError(t, vfs.WriteFile(fsys, url+"/d/f", vfs.CreateOptions{}, vfstest.Content("a")))
	assert.EqualValues(t, 0o700, modeOf("/d"))
	assert.EqualValues(t, 0o600, modeOf("/d/f"))

	require.NoError(t, os.Chmod(root+"/d/f", 0o664))
	require.NoError(t, vfs.WriteFile(fsys, url+"/d/f", vfs.CreateOptions{Replace: true}, vfstest.Content("b")))
	assert.EqualValues(t, 0o604, modeOf("/d/f"), "this server cannot keep the group, so the group loses its rights")
}

func TestAnOutputThatAKilledCommitMovedAsideComesBack(t *testing.T) {
	fsys, url, root := serveWeb(t, "")
	scratch := storepath.ScratchName("out")
	fixture.Write(t, root, scratch+"/killed/old/part-r-00000", "old")
	fixture.Write(t, root, scratch+"/alive/new/part-r-00000", "new")
	longAgo := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(filepath.Join(root, scratch, "killed"), longAgo, longAgo))

	_, err := fsys.NewStage(t.Context(), url+"/out", vfs.CreateOptions{})
	require.ErrorIs(t, err, fs.ErrExist)
	assert.Equal(t, map[string]string{"out/part-r-00000": "old", scratch + "/alive/new/part-r-00000": "new"}, fixture.Tree(t, root))
}

func TestANameNodeThatNeverAnsweredIsNotWaitedFor(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		requests.Add(1)
		panic(http.ErrAbortHandler)
	}))
	defer server.Close()
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	_, err := hdfs.New().Stat(ctx, "webhdfs://"+server.Listener.Addr().String()+"/f")
	require.ErrorContains(t, err, "no name node answers")
	assert.EqualValues(t, 1, requests.Load())
}

func TestAFileMayGrowButNotBeReplacedWhileItIsOpen(t *testing.T) {
	fsys, url, root := serveWeb(t, "")
	fixture.Write(t, root, "f", "ab")
	file, err := fsys.Open(t.Context(), url+"/f")
	require.NoError(t, err)
	defer file.Close()

	fixture.Write(t, root, "f", "abc")
	_, err = file.ReadAt(make([]byte, 1), 1)
	require.NoError(t, err)

	require.NoError(t, os.Rename(fixture.Write(t, root, "other", "xy"), root+"/f"))
	_, err = file.ReadAt(make([]byte, 1), 0)
	assert.ErrorContains(t, err, "replaced while it was being read")
}
