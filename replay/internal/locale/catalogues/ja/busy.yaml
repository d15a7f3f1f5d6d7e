Too many requests at once: リクエストが多すぎます
Many requests from your address are already under way.: お使いのアドレスからのリクエストを、すでに多数処理しています。
This page is being prepared: このページを準備しています
It covers a large part of the archive, which takes a while.: アーカイブの広い範囲を調べるため、少し時間がかかります。
This page took too long: ページの作成に時間がかかりすぎました
It is often quicker the second time. If it is not, ask for less at once.: 2回目は早く表示されることがよくあります。表示されない場合は、範囲を絞ってください。
The archive is busy: アーカイブが混み合っています
There is no room for another search or report just now. Archived pages open as usual.: ただいま検索やレポートを受け付けられません。保存されたページは通常どおり開けます。
This page will try again by itself in a few seconds.: このページは数秒後に自動で再読み込みされます。
Reload this page to try again.: もう一度試すには、このページを再読み込みしてください。
Go back, and send the form again in a few seconds.: 前のページに戻り、数秒後にもう一度送信してください。
