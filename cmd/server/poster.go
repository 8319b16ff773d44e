package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/sqlcarte/sqlcarte/tools"
)

const (
	posterTries   = 2
	posterTimeout = 120 * time.Second
)

var posterTool = tools.Func(tools.Spec{
	Name:        "generate_ai_poster",
	Description: "Make a portrait poster from a description, and return its URL. It can take two minutes.",
	Toolsets:    []string{"promotion"},
	Timeout:     posterTries*posterTimeout + 5*time.Second,
	Requires:    "DASHSCOPE_API_KEY",
}, generatePoster)

type posterArguments struct {
	Prompt string `json:"prompt" description:"What the poster shows and says." min:"1" max:"4000"`
}

type poster struct {
	URL string `json:"poster_url" description:"Where to download the image."`
}

var (
	errPosterRefused = tools.Fail(tools.Rejected, "The image service refused this prompt. Try another.")
	errPosterFailed  = tools.Fail(tools.Unavailable, "The image service did not make a poster. Try again later.")
)

func generatePoster(ctx context.Context, arguments posterArguments) (made poster, err error) {
	for range posterTries {
		if made.URL, err = requestImage(ctx, arguments.Prompt); err == nil || errors.Is(err, errPosterRefused) {
			return made, err
		}
	}
	return made, errors.Join(errPosterFailed, err)
}

const imageRequest = `{
	"model": "qwen-image-2.0",
	"input": {"messages": [{"role": "user", "content": [{"text": %s}]}]},
	"parameters": {
		"size": "1536*2688", "prompt_extend": true, "watermark": false,
		"negative_prompt": "low resolution, low quality, blurry, distorted text, deformed hands, oversaturated, cluttered"
	}
}`

// requestImage puts nothing of the reply into its error, because a reply can echo the key.
func requestImage(ctx context.Context, prompt string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, posterTimeout)
	defer cancel()
	// DashScope's own SDKs put /api/v1 in the base URL, and its HTTP examples do not.
	base := strings.TrimSuffix(strings.TrimRight(cmp.Or(os.Getenv("DASHSCOPE_BASE_URL"), "https://dashscope.aliyuncs.com"), "/"), "/api/v1")
	text, _ := json.Marshal(prompt)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, base+"/api/v1/services/aigc/multimodal-generation/generation",
		bytes.NewReader(fmt.Appendf(nil, imageRequest, text)))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("DASHSCOPE_API_KEY"))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusBadRequest {
		return "", errPosterRefused
	}
	var reply struct {
		Output struct {
			Choices []struct {
				Message struct{ Content []struct{ Image string } }
			}
		}
	}
	if response.StatusCode == http.StatusOK && json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&reply) == nil {
		for _, choice := range reply.Output.Choices {
			for _, part := range choice.Message.Content {
				if part.Image != "" {
					return part.Image, nil
				}
			}
		}
	}
	return "", fmt.Errorf("DashScope answered %d, with no image", response.StatusCode)
}
