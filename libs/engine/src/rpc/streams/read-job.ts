// Sends the latest output of a job.
import type { StreamHandler } from '../handler.ts';

export const readJob: StreamHandler<'job', 'store' | 'conversations'> = ({ store, conversations, stream }, request) => {
  const { jobs } = conversations.get(store.getByPrefix(request.conversation));
  stream.send({ type: 'job', output: jobs.find(request.job).readLatestOutput() });
};
