// What "Keep this on this device" stores. Nothing is written, nor a database made, until it is asked.

const VERSION = 1;
const STORE = "kept";
/** Sites on one host share its storage, so each folder has a database of its own. */
const DATABASE = `flatout ${new URL(".", location.href).pathname}`;

/** `history` is what keeping.py packs, and `question` has the form's values by name. */
export interface Kept {
  history: ArrayBuffer;
  question: Record<string, string>;
}

function settled<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** With `isWriting` false, it fails where there is no database yet. */
async function inStore<Result>(isWriting: boolean, work: (store: IDBObjectStore) => Result) {
  const opening = indexedDB.open(DATABASE, VERSION);
  opening.onupgradeneeded = () => {
    if (isWriting) opening.result.createObjectStore(STORE);
    else opening.transaction?.abort();
  };
  const database = await settled(opening);
  try {
    const transaction = database.transaction(STORE, isWriting ? "readwrite" : "readonly");
    const result = work(transaction.objectStore(STORE));
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    return result;
  } finally {
    database.close();
  }
}

export async function keep(parts: Partial<Kept>): Promise<void> {
  await inStore(true, (store) => {
    for (const [name, value] of Object.entries(parts)) store.put(value, name);
  });
}

/** Null if nothing is kept, or the browser allows no storage. */
export async function recall(): Promise<Kept | null> {
  const read = (store: IDBObjectStore) => [store.get("history"), store.get("question")];
  const [history, question] = await inStore(false, read).catch(() => []);
  return history?.result ? { history: history.result, question: question.result ?? {} } : null;
}

export async function forget(): Promise<void> {
  await settled(indexedDB.deleteDatabase(DATABASE));
}
