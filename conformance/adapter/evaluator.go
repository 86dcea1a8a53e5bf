package adapter

import "context"

// Evaluator runs an agent on a task and publishes the episode. It may be called concurrently.
type Evaluator interface {
	EvalOne(ctx context.Context, request EvalRequest) (EvalResult, error)
}

// EvaluatorFunc makes a function an Evaluator.
type EvaluatorFunc func(ctx context.Context, request EvalRequest) (EvalResult, error)

// EvalOne calls f.
func (f EvaluatorFunc) EvalOne(ctx context.Context, request EvalRequest) (EvalResult, error) {
	return f(ctx, request)
}

// EvalRequest holds the arguments of `eval-one`.
type EvalRequest struct {
	// Task is the task directory.
	Task string
	// Output is the directory to publish in. It may not exist yet.
	Output string
	// Agent is the agent's argv. If it is empty, the task's agent.json gives it.
	Agent []string
	// Platform is OS-ARCH.
	Platform string
}

// EvalResult is a receipt or a refusal.
type EvalResult struct {
	// Receipt is the receipt as JSON, or nil after a refusal. A conflict is a refusal.
	Receipt []byte
	// Message says why it refused. Beside a receipt it is shown with a failure and never judged.
	Message string
}
