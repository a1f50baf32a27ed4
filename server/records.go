package server

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"strconv"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// creation and listing are what the requests for every kind of record share.
type (
	creation interface {
		GetRequestId() string
		GetDisplayName() string
	}
	listing interface {
		GetPageSize() int32
		GetPageToken() string
	}
)

// presenter makes the API's message for a record.
type presenter[T any] func(coordinator.View, *nodev1.Record) T

func checkText(field, text string, limit int) error {
	if len(text) > limit || !utf8.ValidString(text) {
		return fault.Invalidf("%s must be UTF-8 of at most %d bytes", field, limit)
	}
	return nil
}

// requestKey keeps apart the request ids of different callers and actions.
func (c call) requestKey(action, requestID string) (string, error) {
	if requestID == "" {
		return "", nil
	}
	return strconv.Quote(c.caller.name) + action + " " + requestID, checkText("request_id", requestID, maxRequestID)
}

// newCreate returns the command that makes a record, to which the body must be added.
func (n *node) newCreate(c call, kind state.Kind, request creation) (*nodev1.Command, *nodev1.Record, error) {
	key, err := c.requestKey("create "+string(kind), request.GetRequestId())
	record := &nodev1.Record{Id: kind.NewID(), Owner: c.caller.name, DisplayName: request.GetDisplayName()}
	create := &nodev1.Create{Record: record, MaxRecords: n.config.Limits.Records, MaxRunning: n.config.Limits.QueuedJobs}
	command := &nodev1.Command{RequestKey: key, Change: &nodev1.Command_Create{Create: create}}
	return command, record, cmp.Or(err, checkText("display_name", request.GetDisplayName(), maxDisplayName), n.checkQuota(c, key))
}

// checkQuota refuses a caller whose share of the store is used up, unless the request has been carried out already.
func (n *node) checkQuota(c call, requestKey string) (err error) {
	c.Peek(func(v coordinator.View) {
		if held, limit := v.StoredBytes(c.caller.name), n.config.Limits.StoredBytes; held >= limit && !v.Remembers(requestKey) {
			err = failure.LimitReached.Errorf("%s stores %d bytes, and the limit is %d: delete some datasets, jobs or models", c.caller.name, held, limit)
		}
	})
	return err
}

// change commits a command in the caller's name.
func change(ctx context.Context, command *nodev1.Command) (*nodev1.Record, error) {
	c := callOf(ctx)
	command.Viewer = c.caller.viewer()
	return c.Commit(ctx, command)
}

// commit is change for a call that answers with the record.
func commit[T any](ctx context.Context, command *nodev1.Command, present presenter[T]) (message T, err error) {
	record, err := change(ctx, command)
	if err == nil {
		callOf(ctx).Peek(func(v coordinator.View) { message = present(v, record) })
	}
	return message, err
}

func get[T any](ctx context.Context, kind state.Kind, id string, present presenter[T]) (message T, err error) {
	c := callOf(ctx)
	err = c.Read(ctx, func(v coordinator.View) error {
		record, err := v.Find(c.caller.viewer(), kind, id)
		if err == nil {
			message = present(v, record)
		}
		return err
	})
	return message, err
}

var errPageToken = fault.Invalidf("page_token is not one that a list has returned")

// readPaging returns the size of the page that is asked for, and its decoded token.
func readPaging(request listing) (size int, token []byte, err error) {
	if token, err = base64.RawURLEncoding.DecodeString(request.GetPageToken()); err != nil {
		return 0, nil, errPageToken
	}
	if request.GetPageSize() < 0 {
		return 0, nil, fault.Invalidf("page_size is %d, and must not be negative", request.GetPageSize())
	}
	return min(int(cmp.Or(request.GetPageSize(), defaultPageSize)), maxPageSize), token, nil
}

// list returns a page, which fits in a reply, and the token of the next, which is the sequence number of its last record.
func list[T proto.Message](ctx context.Context, kind state.Kind, request listing, present presenter[T]) (page []T, next string, err error) {
	size, token, err := readPaging(request)
	if err != nil {
		return nil, "", err
	}
	after, length := binary.Uvarint(token)
	if length != len(token) {
		return nil, "", errPageToken
	}
	c := callOf(ctx)
	err = c.Read(ctx, func(v coordinator.View) error {
		room := maxReplyBytes
		for _, record := range v.List(c.caller.viewer(), kind) {
			if record.GetSequence() <= after {
				continue
			}
			const framing = 5
			message := present(v, record)
			if room -= proto.Size(message) + framing; len(page) == size || room < 0 && len(page) > 0 {
				next = base64.RawURLEncoding.EncodeToString(binary.AppendUvarint(nil, after))
				break
			}
			page, after = append(page, message), record.GetSequence()
		}
		return nil
	})
	return page, next, err
}

func remove(ctx context.Context, kind state.Kind, id, requestID string) error {
	key, err := callOf(ctx).requestKey("delete "+strconv.Quote(id), requestID)
	if err == nil {
		_, err = change(ctx, &nodev1.Command{RequestKey: key, Record: id, Change: &nodev1.Command_Delete{Delete: &nodev1.Delete{Kind: string(kind)}}})
	}
	return err
}
