// Package s3 starts a real S3 server for a test.
package s3

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"revenant/internal/testkit"
)

// Bucket is the one bucket of a Server.
const Bucket = "crawls"

const (
	accessKey  = "tester"
	secretKey  = "a-secret-for-tests"
	identities = `{"identities": [{"name": "tester", "actions": ["Admin"],
		"credentials": [{"accessKey": "` + accessKey + `", "secretKey": "` + secretKey + `"}]}]}`
)

// A Server is SeaweedFS on loopback, in a temporary folder.
type Server struct {
	client *minio.Client
}

// Start runs a server until the test ends, and sets the AWS variables that lead to it.
func Start(t *testing.T) *Server {
	t.Helper()
	weed, err := exec.LookPath("weed")
	if err != nil {
		testkit.Skip(t, "install SeaweedFS, and put its weed program on PATH")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "identities.json"), []byte(identities), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"-logdir=" + dir, "server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.max=20", "-volume.minFreeSpace=1MiB",
		"-s3", "-s3.config=identities.json", "-s3.port.iceberg=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
	}
	ports := testkit.FreePorts(t, 8)
	for i, part := range []string{"s3", "filer", "volume", "master"} {
		args = append(args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
		// No flag moves these sockets, and a kill leaves them behind.
		t.Cleanup(func() { _ = os.Remove("/tmp/seaweedfs-" + part + "-grpc-" + ports[2*i+1] + ".sock") })
	}
	var log strings.Builder
	command := exec.Command(weed, args...)
	command.Dir = dir
	command.Env = []string{"HOME=" + dir}
	command.Stdout, command.Stderr = &log, &log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
		if t.Failed() {
			t.Log(log.String()[max(0, log.Len()-2000):])
		}
	})

	address := "127.0.0.1:" + ports[0]
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": "http://" + address, "AWS_ACCESS_KEY_ID": accessKey, "AWS_SECRET_ACCESS_KEY": secretKey,
		"AWS_SESSION_TOKEN": "", "AWS_REGION": "us-east-1", "AWS_SHARED_CREDENTIALS_FILE": filepath.Join(dir, "none"),
		"AWS_PROFILE": "", "AWS_CONFIG_FILE": filepath.Join(dir, "none"),
	} {
		t.Setenv(name, value)
	}
	return connect(t, address)
}

// connect makes the bucket as soon as the server is up.
func connect(t *testing.T, address string) *Server {
	keys := credentials.NewStaticV4(accessKey, secretKey, "")
	client, err := minio.New(address, &minio.Options{Creds: keys, Region: "us-east-1", MaxRetries: 1})
	if err != nil {
		t.Fatal(err)
	}
	untilItWorks(t, func() error { return client.MakeBucket(t.Context(), Bucket, minio.MakeBucketOptions{}) })
	return &Server{client: client}
}

// Put stores an object, and returns its s3:// URL.
func (s *Server) Put(t *testing.T, key, content string) string {
	t.Helper()
	untilItWorks(t, func() error {
		body := strings.NewReader(content)
		_, err := s.client.PutObject(t.Context(), Bucket, key, body, body.Size(), minio.PutObjectOptions{})
		return err
	})
	return "s3://" + Bucket + "/" + key
}

// untilItWorks repeats a step until it succeeds. A new server refuses requests until its parts have
// found each other.
func untilItWorks(t *testing.T, step func() error) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		err := step()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}
