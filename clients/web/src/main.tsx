import { messageOf } from '@harness/contracts';
import { createRoot } from 'react-dom/client';
import { client } from './client.js';
import { InboxPage } from './inbox/inbox-page.js';
import './theme.css';

const root = createRoot(document.getElementById('root') as HTMLElement);
let signIns = 0;
let signInError: string | undefined;

/** Acts on the fragment: `code` signs in, and `approval` names a request to point out. */
async function navigate(): Promise<void> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const code = fragment.get('code');
  if (code !== null) {
    history.replaceState(null, '', location.pathname);
    signInError = await client.signIn(code).then(() => undefined, messageOf);
    signIns += 1;
  }
  root.render(<InboxPage key={signIns} linked={fragment.get('approval')} signInError={signInError} />);
}

addEventListener('hashchange', () => void navigate());
void navigate();
