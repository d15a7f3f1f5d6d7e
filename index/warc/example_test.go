package warc_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"strings"

	"revenant/index/warc"
)

// This example writes a WARC file, scans it to build an index, and opens one record by its extent.
func Example() {
	var file bytes.Buffer
	_, err := warc.NewWriter(&file).Write(warc.Record{
		Type:  "response",
		URL:   "http://example.org/",
		Block: strings.NewReader("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nHello"),
	})
	if err != nil {
		log.Fatal(err)
	}

	stored := bytes.NewReader(file.Bytes())
	container, err := warc.NewContainer(stored, stored.Size())
	if err != nil {
		log.Fatal(err)
	}
	extents := map[string]warc.Extent{}
	var url string
	read := func(record *warc.Reader) { url = record.URL }
	step := func(step warc.Step) error {
		if step.Problem != nil {
			fmt.Println(step.Problem.Message)
		}
		if step.Whole {
			extents[url] = step.Extent
		}
		return nil
	}
	if err := container.Scan(context.Background(), 0, stored.Size(), read, step); err != nil {
		log.Fatal(err)
	}

	record, err := warc.Open(stored, 0, extents["http://example.org/"])
	if err != nil {
		log.Fatal(err)
	}
	defer record.Close()
	message, err := record.Message()
	if err != nil {
		fmt.Println(err)
		return
	}
	payload, err := io.ReadAll(message)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(record.URL, message.Status, message.MediaType(), string(payload))
	// Output: http://example.org/ 200 text/plain Hello
}
