package protocol

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/confirm"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
)

const questionKey = "confirm"

var (
	errCannotAsk  = failure.New(failure.NotConfirmed, "This tool needs the person's confirmation, and this client or connection cannot ask for it. Nothing was changed.")
	errDeclined   = failure.New(failure.NotConfirmed, "The person did not confirm. Nothing was changed.")
	errUnanswered = failure.New(failure.NotConfirmed, "No answer came from the person. Nothing was changed.")
)

// A form with no fields leaves the person one choice: to accept or to decline.
func elicitation(question service.Question) mcp.ElicitationParams {
	return mcp.ElicitationParams{Message: question.Text, RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)}
}

// canAsk reads a client's capabilities, which mcp-go does not check. One that states no mode takes forms.
func canAsk(capabilities []byte) bool {
	modes := rawjson.Member(capabilities, "elicitation")
	return rawjson.Is(modes, '{') && (rawjson.Member(modes, "form") != nil || rawjson.Member(modes, "url") == nil)
}

// askInResult is the way of revision 2026-07-28: the question is a result, and its answer comes with a new call.
func (e *Exchange) askInResult(question service.Question, retry mcp.MultiRoundTripParams) (*mcp.CallToolResult, error) {
	if retry.RequestState == "" && len(retry.InputResponses) == 0 {
		if !canAsk(rawjson.Member(e.message.meta, mcp.MetaKeyClientCapabilities)) {
			return nil, errCannotAsk
		}
		ticket := e.server.tickets.Issue(question.Call)
		return server.NewInputRequestBuilder(ticket).Elicit(questionKey, elicitation(question)).ToolResult(), service.ErrAsked
	}
	// A no spends the ticket too.
	if err := e.server.tickets.Redeem(retry.RequestState, question.Call); err != nil {
		return nil, failure.Newf(failure.NotConfirmed, "The confirmation does not count, because %v. Nothing was changed.", err)
	}
	if answer := server.ElicitationResponse(retry.InputResponses, questionKey); answer == nil || answer.Action != mcp.ElicitationResponseActionAccept {
		return nil, errDeclined
	}
	return nil, nil
}

// askInSession is the way of earlier revisions: the call waits while the server sends a request of its own.
func (e *Exchange) askInSession(ctx context.Context, question service.Question) error {
	session := e.peer.Session
	if session == nil || !session.canAsk.Load() || e.peer.Stream == nil || session.open.Err() != nil {
		return errCannotAsk
	}
	if !session.startWaiting() {
		return failure.New(failure.Busy, "Too many questions are waiting for this person. Nothing was changed.")
	}
	defer session.stopWaiting()
	id, answer := "confirm-"+rand.Text(), make(chan bool, 1)
	session.questions.Store(id, answer)
	defer session.questions.Delete(id)
	request := mcp.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(id), Params: elicitation(question),
		Request: mcp.Request{Method: string(mcp.MethodElicitationCreate)},
	}
	if err := e.peer.Stream.Send(encode(request)); err != nil {
		return errCannotAsk
	}
	select {
	case yes := <-answer:
		if !yes || !e.who.Valid() {
			return errDeclined
		}
		return nil
	case <-session.open.Done():
	case <-ctx.Done():
	case <-time.After(confirm.Lifetime):
	}
	_ = e.peer.Stream.Send([]byte(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"` + id + `"}}`))
	return errUnanswered
}

// deliver hands an answer to the call that waits for it.
func (s *Session) deliver(answer *Message) {
	if s == nil {
		return
	}
	if waiting, ok := s.questions.LoadAndDelete(rawjson.Text(answer.id)); ok {
		action := rawjson.Member(rawjson.Member(answer.raw, "result"), "action")
		waiting.(chan bool) <- rawjson.Text(action) == string(mcp.ElicitationResponseActionAccept)
	}
}
