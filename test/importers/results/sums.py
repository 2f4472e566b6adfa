"""The task from which Inspect wrote the logs in this folder. Its solver answers by itself, so no model is asked."""
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, match, mean, scorer
from inspect_ai.solver import solver


@solver
def add(wrong: int):
    async def solve(state, generate):
        number = int(state.sample_id)
        if number == 8 and state.epoch == 2:
            raise RuntimeError("the sandbox is gone")
        is_wrong = number <= wrong or (number == 7 and state.epoch == 1)
        state.output = ModelOutput.from_content("mockllm/model", str(2 * number + is_wrong))
        return state

    return solve


@scorer(metrics=[mean()])
def brevity():
    async def score(state, target):
        return Score(value=1 / len(state.output.completion))

    return score


@task
def sums(wrong: int = 0):
    samples = [Sample(id=n, input=f"What is {n} + {n}?", target=str(2 * n)) for n in range(1, 9)]
    return Task(dataset=samples, solver=add(wrong), scorer=[match(location="exact"), brevity()], epochs=2, fail_on_error=False)
