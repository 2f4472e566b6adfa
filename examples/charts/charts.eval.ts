import { defineSuite, file, judge } from "stillpass";
import { answer } from "./agent.js";

// No case says what is right: the judge reads it from the image.
export default defineSuite({
  agent: answer,
  checks: [judge({ name: "chart", model: "openai/gpt-6-luna", criteria: { right: "The chart shows what it says" } })],
  cases: [
    { name: "spring", input: { question: "Which bar is the tallest?", chart: file("images/spring.png") } },
    { name: "summer", input: { question: "Which bar is the tallest?", chart: file("images/summer.png") } },
    { name: "autumn", input: { question: "Which bar is the shortest?", chart: file("images/autumn.png") } },
  ],
});
