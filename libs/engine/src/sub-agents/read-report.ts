// Reads a finished sub-agent's report from its transcript, so that one that ended just before a crash still has it.
import type { SubAgentReport } from '@belay/agent';
import type { Transcript } from '../conversation/transcript.ts';

export function readReport(transcript: Transcript): Omit<SubAgentReport, 'stoppedJobs'> {
  let ending: Pick<SubAgentReport, 'outcome' | 'sentence'> = { outcome: 'stopped' };
  let text = '';
  let calls = 0;
  for (const entries of transcript.pages()) {
    for (const entry of entries) {
      if (entry.kind === 'end') ending = { outcome: entry.outcome, sentence: entry.sentence };
      // There are several replies if a hook had it go on.
      else if (entry.kind === 'reply' && !entry.thought)
        text += entry.continues === undefined ? `\n\n${entry.text}` : entry.text;
      else if (entry.kind === 'call') calls++;
      // A reply that was cut off is either made again or not to be relied on.
      if (entry.kind === 'call' || entry.kind === 'cut' || entry.kind === 'message') text = '';
    }
  }
  return { ...ending, text: text.trim(), calls };
}
