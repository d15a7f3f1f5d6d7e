package storage

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"

	"github.com/cenkalti/backoff/v5"
	"github.com/minio/minio-go/v7"
)

// splitS3 takes a key as it is written, with no escapes, as AWS's own tools do.
func splitS3(location string) (bucket, key string, ok bool) {
	scheme, rest, _ := strings.Cut(location, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	return bucket, key, strings.EqualFold(scheme, "s3")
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

var errDenied = errors.New("check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE")

func s3Error(err error, from int64) error {
	answer := minio.ToErrorResponse(err)
	switch status := answer.StatusCode; {
	case status == 0:
		return err
	case status == http.StatusForbidden:
		return backoff.Permanent(fmt.Errorf("S3 answered %s; %w", answer.Code, errDenied))
	case status == http.StatusNotFound:
		return backoff.Permanent(fmt.Errorf("S3 answered %s", answer.Code))
	case status <= http.StatusBadRequest: // Such as another region, or keys that have expired.
		return backoff.Permanent(fmt.Errorf("S3 answered %s: %.200s", answer.Code, answer.Message))
	default:
		return statusError(status, from)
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
		if errors.Is(err, errDenied) && last == "" && prefix != "" {
			// Many public buckets let their objects be read, but not listed.
			if stamp, statErr := Stat(ctx, location); statErr == nil {
				yield(Object{location, stamp}, nil)
				return
			}
		}
		if err != nil {
			yield(Object{Location: location}, err)
		}
	}
}
