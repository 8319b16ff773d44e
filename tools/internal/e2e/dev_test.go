package e2e

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

type browser struct {
	t   *testing.T
	ctx context.Context
}

// newBrowser accepts every dialog. chromedp itself turns the sandbox off for root.
func newBrowser(t *testing.T) browser {
	t.Helper()
	ctx, stop := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1200, 800), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	require.NoError(t, chromedp.Do(ctx))
	dialogs := chromedp.Events(ctx, page.JavascriptDialogOpening)
	go func() {
		for _, err := range dialogs {
			if err != nil {
				return
			}
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		}
	}()
	return browser{t, ctx}
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, actions...))
}

func (b browser) await(selector, text string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool]("document.querySelector("+quote(selector)+")?.innerText.includes("+quote(text)+")", chromedp.WithPollingTimeout(5*patience)))
	require.NoError(b.t, err, "waiting for %s in %s", text, selector)
}

// screenshot keeps a picture when SQLCARTE_SCREENSHOTS names a folder.
func (b browser) screenshot(name string) {
	b.t.Helper()
	if dir := os.Getenv("SQLCARTE_SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o600))
	}
}

const devQueries = `-- name: MyNotes :many
-- The caller's <b>notes</b>.
-- @param mood (enum calm|cross) Only notes in this mood.
-- @param limit (default 5) How many to return.
-- @caller owner = sub
SELECT id, body, price, mood FROM notes
WHERE owner = sqlc.arg(owner) AND (sqlc.narg(mood)::text IS NULL OR mood = sqlc.narg(mood))
ORDER BY id LIMIT sqlc.arg('limit');

-- name: DeleteNote :execrows
-- Delete a note.
-- @toolset admin
-- @confirm Delete note {id}?
DELETE FROM notes WHERE id = sqlc.arg(id);
`

func TestDevAndItsConsole(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>`
	dir := t.TempDir()
	save := func(name, text string) { require.NoError(t, testkit.WriteFiles(dir, map[string]string{name: text})) }
	require.NoError(t, testkit.NewProject(dir, map[string]string{
		"queries/notes.sql": devQueries, "schema/1.sql": "CREATE TABLE notes (id bigint NOT NULL, owner text, body text, price numeric, mood text);",
		"schema/seed/notes.sql": "INSERT INTO notes VALUES (1, 'ann', $$" + markup + "$$, 899.50, 'calm'), (9007199254740993, 'ann', '早茶', NULL, 'cross');",
	}))
	save("bin/.dev-99999999-1", "left by a dev process that was killed")
	dev := serving(t, command(t.Context(), dir, "MCP_PORT=0", sqlcarte(t), "dev"))
	dev.await(t, "Serving 2 tools")

	b := newBrowser(t)
	b.do(chromedp.Navigate(dev.base+"/ui"), chromedp.Click(`a[href="#my_notes"]`))
	b.await("main", "ORDER BY id LIMIT $")
	b.do(chromedp.Click("#call"))
	b.await("#result", "forbidden")
	b.do(chromedp.SetValue("#caller", `{"sub":"ann"}`), chromedp.Click("#call"))
	b.await("#result", "1\t"+markup+"\t899.50\tcalm\n9007199254740993\t早茶\tnull\tcross")
	b.await("title", "sqlcarte console")
	b.screenshot("result")

	save("queries/deep/more.sql", "-- name: More :one\n-- More.\nSELECT bdy AS \"<b>\" FROM notes;\n")
	b.await("#problems", "queries/deep/more.sql:3:8: column \"bdy\" does not exist\n  3 | SELECT bdy AS \"<b>\"")
	b.await("#status", "The last good build is serving 2 tools")
	b.screenshot("error")
	require.Len(t, dev.tools(t), 2)
	save("queries/deep/more.sql", "-- name: More :one\n-- More.\nSELECT count(*) AS n FROM notes;\n")
	b.await("nav", "more")

	b.do(chromedp.Click(`a[href="#delete_note"]`), chromedp.SendKeys("#argument-id", "9007199254740993"), chromedp.Click("#call"))
	b.await("#result", "rows_affected\n1")
	require.Equal(t, `{"n":1}`, dev.call(t, "more", ""))

	for _, outsider := range []*server{dev.with("Host", "example.com"), dev.with("Origin", "http://localhost:1"), dev.with("X-Forwarded-For", "192.0.2.1")} {
		require.Equal(t, http.StatusForbidden, outsider.at("/ui/call").post(t, `{"tool":"more"}`).status)
	}
	require.Equal(t, http.StatusForbidden, dev.with("X-Forwarded-For", "192.0.2.1").status(t))
	postmaster := postmasterOf(t, filepath.Join(dir, ".sqlcarte"))
	dev.stop(t, syscall.SIGINT)
	eventually(t, "PostgreSQL to stop", func() bool { return !isRunning(postmaster) })
	require.Empty(t, readFiles(t, dir, "bin"))
}
