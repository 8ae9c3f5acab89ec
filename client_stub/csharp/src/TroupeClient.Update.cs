using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.ExceptionServices;
using System.Threading.Tasks;

namespace Troupe;

// Turns the library's news into events and completed tasks.
public sealed partial class TroupeClient
{
    // The library bounds each of these, by refusing to start more.
    private readonly Dictionary<int, TaskCompletionSource<Reply>> requests = [];
    private readonly List<TaskCompletionSource<bool>> awaitingRoster = [];
    private TaskCompletionSource<bool>? joining, accountChange;

    private readonly TaskCompletionSource<bool> ready = new();
    private readonly List<Exception> thrown = [];
    private readonly bool wantsCharacter;
    private Task<string>? refreshing;
    private bool updating;

    /// <summary>The connection, its error or the account's characters have changed.</summary>
    public event Action<ClientStatus>? StatusChanged;
    /// <summary>The character is in another zone, or the server has new content.</summary>
    public event Action<ZoneChange>? ZoneChanged;
    public event Action? SheetChanged;
    public event Action? OffersChanged;
    public event Action? ChestChanged;
    public event Action? ZonePropertiesChanged;
    /// <summary>The character is in another copy of an instanced zone, or with null in none.</summary>
    public event Action<string?>? InstanceChanged;
    /// <summary>The character's speed, as a percent of the usual.</summary>
    public event Action<double>? SpeedChanged;
    /// <summary>A character or a thing has entered or left the view, or is drawn differently.</summary>
    public event Action<ViewChange>? ViewChanged;
    /// <summary>Someone in view has acted. Each comes once, in order.</summary>
    public event Action<ActionEvent>? Acted;
    /// <summary>Something has happened to the player unasked, or the game has sent a message.</summary>
    public event Action<Notice>? Noticed;
    /// <summary><see cref="ClientOptions.RefreshToken"/> has failed. The next attempt to connect calls it again.</summary>
    public event Action<Exception>? TokenRefreshFailed;
    /// <summary>The last of all, with the reason, or null after "quit". <see cref="Dispose"/> does not raise it.</summary>
    public event Action<TroupeException?>? Closed;

    /// <summary>
    /// Call it each frame, and at least once a second. It never waits. It takes what the server has sent, moves the
    /// characters, sends what is queued and tells the news. What a handler throws is thrown again at the end.
    /// </summary>
    public void Update()
    {
        Usable();
        if (updating) throw new InvalidOperationException("Update was called from one of its own handlers.");
        if (closedBy != null) return;
        updating = true;
        try
        {
            session.Update();
            Deliver(session.Poll());
            if (refreshing is { IsCompleted: true } && closedBy == null) FinishRefresh(refreshing);
            if (closedBy == null) session.Flush();
        }
        finally
        {
            updating = false;
        }
        if (thrown.Count == 0) return;
        Exception error = thrown.Count == 1 ? thrown[0] : new AggregateException(thrown);
        thrown.Clear();
        ExceptionDispatchInfo.Throw(error);
    }

    // A message is parsed only if someone listens, so that the rest allocate nothing.
    private void Deliver(Span<byte> news)
    {
        ClientStatus? status = null;
        var reader = new JsonReader(news);
        // A handler may dispose of the client, which frees the news.
        while (!disposed && reader.NextItem(out Span<byte> json))
        {
            switch (words.Of(JsonReader.RawText(json, "type"u8)).Text)
            {
                case "status": Follow(status = new ClientStatus(JsonReader.Parse(json))); break;
                case "zone" when ZoneChanged != null: Raise(ZoneChanged, new ZoneChange(JsonReader.Parse(json))); break;
                case "sheet": Raise(SheetChanged); break;
                case "offers": Raise(OffersChanged); break;
                case "chest": Raise(ChestChanged); break;
                case "zone_properties": Raise(ZonePropertiesChanged); break;
                case "instance" when InstanceChanged != null: Raise(InstanceChanged, JsonReader.Parse(json).TextOrNull("name")); break;
                case "speed" when SpeedChanged != null: Raise(SpeedChanged, JsonReader.Parse(json).Number("percent")); break;
                case "change" when ViewChanged != null: Raise(ViewChanged, new ViewChange(JsonReader.Parse(json))); break;
                case "event" when Acted != null: Raise(Acted, new ActionEvent(JsonReader.Parse(json))); break;
                case "notice" when Noticed != null: Raise(Noticed, new Notice(JsonReader.Parse(json))); break;
                case "reply": SettleRequest(JsonReader.Parse(json)); break;
                case "linked": SettleAccountChange(JsonReader.Parse(json), relists: false); break;
                case "deleted": SettleAccountChange(JsonReader.Parse(json), relists: true); break;
                case "token_expired": StartRefresh(); break;
            }
        }
        // Last, so that the reply to "quit" comes before the end.
        if (status != null && !disposed) CloseIfOver(status);
    }

    private void SettleRequest(JsonData reply)
    {
        if (!requests.Remove(reply.Count("request"), out TaskCompletionSource<Reply>? done)) return;
        if (TroupeException.From(reply) is TroupeException refusal) done.SetException(refusal);
        else done.SetResult(new Reply(reply));
    }

    private void SettleAccountChange(JsonData answer, bool relists)
    {
        TroupeException? refusal = TroupeException.From(answer);
        if (refusal == null && relists && accountChange != null && AwaitsRoster(ReadStatus()))
        {
            awaitingRoster.Add(accountChange);
            accountChange = null;
        }
        Settle(ref accountChange, refusal);
    }

    private static bool AwaitsRoster(ClientStatus status) => status.Status == ClientPhase.Lobby && status.Characters == null;

    private void Follow(ClientStatus status)
    {
        TroupeException? refusal = TroupeException.From(status.Json);
        bool playing = status.Status == ClientPhase.Playing;
        if (playing) Settle(ref joining, null);
        else if (status.Status == ClientPhase.Lobby && refusal != null) Settle(ref joining, refusal);
        if (!AwaitsRoster(status)) SettleDeletions();
        if (wantsCharacter ? playing : status.Characters != null) ready.TrySetResult(true);
        if (!disposed) Raise(StatusChanged, status);
    }

    private void CloseIfOver(ClientStatus status)
    {
        TroupeException? refusal = TroupeException.From(status.Json);
        // A redirect ends a connection with an error, which stays until the character plays.
        bool changingNode = status.Node != null && status.Status != ClientPhase.Lobby;
        bool neverAdmitted = !Ready.IsCompleted && !changingNode && refusal is { Code: not "token_expired" };
        if (status.Status != ClientPhase.Closed && !neverAdmitted) return;
        session.HangUp(null);
        End(refusal);
        Raise(Closed, refusal);
    }

    // What awaits a task may run at once and start the next, so the slot is emptied first.
    private static void Settle(ref TaskCompletionSource<bool>? slot, TroupeException? refusal)
    {
        TaskCompletionSource<bool>? done = slot;
        slot = null;
        if (refusal != null) done?.TrySetException(refusal);
        else done?.TrySetResult(true);
    }

    private void SettleDeletions()
    {
        TaskCompletionSource<bool>[] deletions = [.. awaitingRoster];
        awaitingRoster.Clear();
        foreach (TaskCompletionSource<bool> done in deletions) done.TrySetResult(true);
    }

    private void End(TroupeException? why)
    {
        closedBy ??= why ?? new TroupeException("disconnected", "The client is closed.");
        var unanswered = new TroupeException("disconnected", "The client closed; the command may have run.");
        foreach (TaskCompletionSource<Reply> done in requests.Values.ToArray()) done.TrySetException(unanswered);
        requests.Clear();
        SettleDeletions();
        Settle(ref accountChange, unanswered);
        Settle(ref joining, closedBy);
        ready.TrySetException(closedBy);
    }

    private void StartRefresh()
    {
        try
        {
            refreshing ??= refreshToken?.Invoke();
        }
        catch (Exception error)
        {
            Raise(TokenRefreshFailed, error);
        }
    }

    // The task may have run on any thread, so its result is fetched here.
    private void FinishRefresh(Task<string> token)
    {
        refreshing = null;
        try
        {
            SetToken(token.GetAwaiter().GetResult());
        }
        catch (Exception error)
        {
            Raise(TokenRefreshFailed, error);
        }
    }

    private void Raise(Action? handlers) => Raise(static handlers => handlers?.Invoke(), handlers);

    // A handler that throws must not cost a task its reply.
    private void Raise<T>(Action<T>? handlers, T detail)
    {
        try
        {
            handlers?.Invoke(detail);
        }
        catch (Exception error)
        {
            thrown.Add(error);
        }
    }
}
