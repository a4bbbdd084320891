// The demo's sample project, and what its scripted model does there.

export interface ScriptedStep {
  readonly text: string;
  readonly call?: { readonly name: string; readonly arguments: object };
}

interface ScriptedTask {
  readonly message: string;
  readonly branch: string;
  readonly steps: readonly ScriptedStep[];
  /** The last reply, given the result of the last call. */
  conclude(result: string): string;
}

/** It needs only `sh`, so its test runs on any machine. */
export const FILES: Readonly<Record<string, string>> = {
  'slug.sh': `# Turns a post's title into the last part of its URL.
slug() {
  echo "$1" |
    tr 'A-Z' 'a-z' |
    tr ' ' '-'
}
`,
  'test.sh': `. ./slug.sh
check() {
  [ "$(slug "$1")" = "$2" ] || { echo "FAIL: '$1' gave $(slug "$1"), not $2"; exit 1; }
}
check 'First post' first-post
check 'Hello, World!' hello-world
echo 'All tests pass.'
`,
};

export const FIX: ScriptedTask = {
  message: 'fix the failing test',
  branch: 'fix-slug',
  steps: [
    { text: 'I will run the test first.', call: { name: 'bash', arguments: { command: 'sh test.sh' } } },
    { text: '', call: { name: 'read', arguments: { path: 'slug.sh' } } },
    {
      text: 'Nothing removes punctuation, so it ends up in the URL.',
      call: {
        name: 'edit',
        arguments: {
          path: 'slug.sh',
          old_text: "tr ' ' '-'",
          new_text: "tr -d '[:punct:]' |\n    tr ' ' '-'",
        },
      },
    },
    { text: '', call: { name: 'bash', arguments: { command: 'sh test.sh' } } },
  ],
  conclude: (result) =>
    result.includes('All tests pass.')
      ? 'Slugs now leave out punctuation, and the tests pass.'
      : 'The tests did not run, or did not pass. A real model would go on from here.',
};

/** Its command has to write to `.git`, which is a question with or without a sandbox. */
export const TAG: ScriptedTask = {
  message: 'tag the last release',
  branch: 'release',
  steps: [
    {
      text: 'The last commit has no tag yet.',
      call: {
        name: 'bash',
        arguments: { command: 'git tag v1.0 && git tag', access: { git: true, reason: 'A tag is stored in .git.' } },
      },
    },
  ],
  conclude: (result) => (/^v1\.0$/m.test(result) ? 'The last commit is now v1.0.' : 'I have not made the tag.'),
};

const UNSCRIPTED = `This is the demo's **scripted model**, which knows only its two tasks. For a real one, leave the \
demo and run \`belay login PROVIDER\`.`;

/** `results` are those of the calls that have been made since `message`. */
export function nextStep(message: string, results: readonly string[]): ScriptedStep {
  const task = [FIX, TAG].find((each) => message.includes(each.message));
  if (!task) return { text: UNSCRIPTED };
  return task.steps[results.length] ?? { text: task.conclude(results.at(-1) ?? '') };
}
