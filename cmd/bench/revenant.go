package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"revenant/cmd/bench/internal/corpus"
	"revenant/cmd/bench/internal/process"
)

// output runs revenant on an archive, and returns what it printed.
func (b *bench) output(archive string, args ...string) ([]byte, process.Usage, error) {
	var stdout bytes.Buffer
	command := b.command(b.revenant, append(args, "--archive", archive)...)
	command.Stdout = &stdout
	usage, err := process.Run(command)
	return stdout.Bytes(), usage, err
}

// add runs "revenant add", and checks that the archive then holds the given number of captures.
func (b *bench) add(archive string, captures int, args ...string) (process.Usage, error) {
	stdout, usage, err := b.output(archive, append([]string{"add", "--json"}, args...)...)
	if err != nil {
		return usage, err
	}
	var result struct{ Captures int }
	if err := json.Unmarshal(stdout, &result); err != nil {
		return usage, fmt.Errorf("the output of add: %w", err)
	}
	if result.Captures != captures {
		return usage, fmt.Errorf("add left %d captures in the archive, not %d", result.Captures, captures)
	}
	return usage, nil
}

// A server is a running program that answers HTTP on loopback.
type server struct {
	*process.Process
	address string // host and port
}

// serve starts "revenant serve" on a free port, and returns when that has printed its address.
func (b *bench) serve(archive string, args ...string) (*server, error) {
	stdout, pipe, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	command := b.command(b.revenant, append([]string{"serve", "--archive", archive, "--listen", "127.0.0.1:0"}, args...)...)
	command.Stdout = pipe
	p, err := process.Start(command)
	if err := cmp.Or(err, pipe.Close()); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		_, err := p.Wait()
		return nil, cmp.Or(err, errors.New("serve printed no address"))
	}
	return &server{p, strings.Trim(strings.TrimPrefix(line, "http://"), "/\r\n")}, nil
}

// serving starts a server, calls use with it, stops it, and returns the time and memory that it used.
func (b *bench) serving(archive string, use func(*server) error, args ...string) (process.Usage, error) {
	s, err := b.serve(archive, args...)
	if err != nil {
		return process.Usage{}, err
	}
	useErr := use(s)
	usage, err := s.Stop()
	return usage, errors.Join(useErr, err)
}

// client takes no proxy from the environment, and hides neither redirects nor compression.
var client = &http.Client{
	Transport:     &http.Transport{DisableCompression: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// open returns the body at a path, from an offset. Any answer but success is an error.
func (s *server) open(path string, offset int64) (io.ReadCloser, error) {
	request, err := http.NewRequest(http.MethodGet, "http://"+s.address+path, nil)
	if err != nil {
		return nil, err
	}
	want := http.StatusOK
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
		want = http.StatusPartialContent
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != want {
		return nil, errors.Join(fmt.Errorf("%s: %s", path, response.Status), response.Body.Close())
	}
	return response.Body, nil
}

// page returns the body at a path, which must hold the wanted text.
func (s *server) page(path, want string) ([]byte, error) {
	body, err := s.open(path, 0)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(content, []byte(want)) {
		return nil, fmt.Errorf("%s: the answer lacks %q", path, want)
	}
	return content, nil
}

// json decodes the body at a path into result.
func (s *server) json(path string, result any) error {
	content, err := s.page(path, "{")
	if err != nil {
		return err
	}
	return json.Unmarshal(content, result)
}

// checkPayload fetches a record from an offset on, and compares every byte.
func (s *server) checkPayload(r corpus.Record, offset int64) error {
	body, err := s.open(waybackPath(r, "id_"), offset)
	if err != nil {
		return err
	}
	defer body.Close()
	want := r.Open()
	if offset > 0 {
		if _, err := want.(io.Seeker).Seek(offset, io.SeekStart); err != nil {
			return err
		}
	}
	if err := sameBytes(body, want); err != nil {
		return fmt.Errorf("%s: %w", r.URL, err)
	}
	return nil
}

func waybackPath(r corpus.Record, modifier string) string {
	return "/web/" + r.Timestamp() + modifier + "/" + r.URL
}

// sameBytes returns an error unless the two readers give the same bytes.
func sameBytes(got, want io.Reader) error {
	gotBlock, wantBlock := make([]byte, 32<<10), make([]byte, 32<<10)
	for offset := 0; ; offset += len(gotBlock) {
		n, err := io.ReadFull(got, gotBlock)
		m, _ := io.ReadFull(want, wantBlock)
		if !bytes.Equal(gotBlock[:n], wantBlock[:m]) {
			return errors.Join(fmt.Errorf("the payload differs after byte %d", offset), err)
		}
		if n < len(gotBlock) {
			return nil
		}
	}
}
