package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/cenkalti/backoff/v5"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// splitS3 takes a key as it is written, with no escapes, as AWS's own tools do.
func splitS3(location string) (bucket, key string, ok bool) {
	scheme, rest, _ := strings.Cut(location, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	return bucket, key, strings.EqualFold(scheme, "s3")
}

type s3Settings struct{ endpoint, region string }

// s3Clients are kept, since each remembers its credentials and the regions of buckets.
var s3Clients = struct {
	sync.Mutex
	bySettings map[s3Settings]*minio.Core
}{bySettings: map[s3Settings]*minio.Core{}}

// s3Client follows AWS's environment variables and credentials file. With neither it is anonymous.
func s3Client() (*minio.Core, error) {
	settings := s3Settings{
		endpoint: cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"),
		region:   cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	}
	s3Clients.Lock()
	defer s3Clients.Unlock()
	if client := s3Clients.bySettings[settings]; client != nil {
		return client, nil
	}
	endpoint, err := url.Parse(settings.endpoint)
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("AWS_ENDPOINT_URL must be a URL such as https://s3.example.org")
	}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds:  credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}),
		Secure: endpoint.Scheme == "https", Region: settings.region, Transport: transport, MaxRetries: 1,
	})
	if err != nil {
		return nil, err
	}
	s3Clients.bySettings[settings] = client
	return client, nil
}

func fetchS3(ctx context.Context, bucket, key string, from, to int64) (reply, error) {
	client, err := s3Client()
	if err != nil {
		return reply{}, backoff.Permanent(err)
	}
	var options minio.GetObjectOptions
	options.Set("Range", byteRange(from, to))
	body, _, header, err := client.GetObject(ctx, bucket, key, options)
	if err != nil {
		return reply{}, s3Error(err, from)
	}
	stamp, err := readRangeHeader(http.StatusPartialContent, header, from)
	if err != nil {
		_ = body.Close() // It is of no use.
		return reply{}, err
	}
	return reply{body: body, stamp: stamp}, nil
}

func s3Error(err error, from int64) error {
	switch answer := minio.ToErrorResponse(err); answer.StatusCode {
	case 0:
		return err
	case http.StatusForbidden:
		return backoff.Permanent(fmt.Errorf("S3 answered %s; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE", answer.Code))
	case http.StatusNotFound:
		return backoff.Permanent(fmt.Errorf("S3 answered %s", answer.Code))
	default:
		return statusError(answer.StatusCode, from)
	}
}

// An Object is a remote file.
type Object struct {
	Location string
	Stamp    Stamp
}

// List yields the files at a URL: the one that it names, or in S3 all whose keys start with it.
// Empty ones are left out there.
func List(ctx context.Context, location string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		bucket, prefix, isS3 := splitS3(location)
		if !isS3 {
			stamp, err := Stat(ctx, location)
			yield(Object{location, stamp}, err)
			return
		}
		last := ""
		_, err := retried(ctx, location, func() (struct{}, error) {
			client, err := s3Client()
			if err != nil {
				return struct{}{}, backoff.Permanent(err)
			}
			for object := range client.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true, StartAfter: last}) {
				if object.Err != nil {
					return struct{}{}, s3Error(object.Err, 0)
				}
				if last = object.Key; object.Size == 0 {
					continue
				}
				// A key that is the whole prefix sorts first, and is all that was meant.
				if !yield(Object{"s3://" + bucket + "/" + last, remoteStamp(object.Size, object.ETag, "")}, nil) || last == prefix {
					break
				}
			}
			return struct{}{}, nil
		})
		if err != nil {
			yield(Object{Location: location}, err)
		}
	}
}
