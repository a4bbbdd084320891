// The browse pages' only script, which uploads dropped or chosen files. The function is sent to the browser as source
// text, so it must not refer to anything outside its own body.

export function acceptUploads(maxBytes: number, tooLarge: string): void {
  const list = document.querySelector('.uploads');
  const chooser = document.querySelector<HTMLInputElement>('input[type=file]');
  const { classList } = document.documentElement;
  let queue = Promise.resolve();
  let unfinished = 0;
  let failed = false;

  async function send(file: File): Promise<{ address?: string; sentence?: string }> {
    if (file.size > maxBytes) return { sentence: tooLarge };
    try {
      await file.slice(0, 1).arrayBuffer();
    } catch {
      return { sentence: 'This is a folder, or cannot be read: drop an archive of it, or its files.' };
    }
    return fetch(`upload?${new URLSearchParams({ name: file.name })}`, { method: 'PUT', body: file })
      .then((response) => response.json())
      .catch(() => ({ sentence: 'The belay window has closed. Type /files in an open one to get a new page.' }));
  }

  function add(file: File): void {
    const [item, name, state] = [
      document.createElement('li'),
      document.createElement('b'),
      document.createElement('a'),
    ];
    name.textContent = file.name;
    state.append(document.createElement('progress'));
    item.append(name, state);
    list?.append(item);
    unfinished++;
    queue = queue.then(async () => {
      const { address, sentence } = await send(file);
      state.textContent = sentence ?? 'Saved in Attachments';
      if (address) state.href = `./${address}`;
      else state.className = 'refused';
      failed ||= !address;
      if (--unfinished === 0 && !failed && document.querySelector('[data-attachments]')) location.reload();
    });
  }

  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false;
  addEventListener('dragover', (event) => {
    if (classList.toggle('dragging', hasFiles(event))) event.preventDefault();
  });
  addEventListener('dragleave', (event) => event.relatedTarget ?? classList.remove('dragging'));
  addEventListener('drop', (event) => {
    classList.remove('dragging');
    if (hasFiles(event)) event.preventDefault();
    for (const file of Array.from(event.dataTransfer?.files ?? [])) add(file);
  });
  addEventListener('beforeunload', (event) => unfinished > 0 && event.preventDefault());
  chooser?.addEventListener('change', () => {
    for (const file of Array.from(chooser.files ?? [])) add(file);
    chooser.value = '';
  });
}
