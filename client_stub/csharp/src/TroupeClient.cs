using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using static Troupe.Native;

namespace Troupe;

/// <summary>
/// One player's connection, and an exact copy of what its character sees. It belongs to the thread that made it.
/// Call <see cref="Update"/> each frame: events are raised and tasks are completed there.
/// </summary>
public sealed unsafe partial class TroupeClient : IDisposable
{
    private readonly int owner = Environment.CurrentManagedThreadId;
    private readonly Session session;
    private readonly Words words = new();
    private readonly Scene scene;
    private readonly Func<Task<string>>? refreshToken;
    private TroupeException? closedBy;
    private bool disposed;

    /// <summary>It does not wait, and the first <see cref="Update"/> dials.</summary>
    /// <param name="address">The game port, as HOST:PORT, tcp://HOST:PORT or tls://HOST:PORT.</param>
    /// <param name="options">The login. It is read once.</param>
    public TroupeClient(string address, ClientOptions options)
    {
        session = new Session(address, options);
        scene = new Scene(words);
        refreshToken = options.RefreshToken;
        wantsCharacter = !string.IsNullOrEmpty(options.Name);
    }

    /// <summary>
    /// Completes once the character is playing or, without a name, once the lobby has listed the account's.
    /// If the first connection fails or is refused, so does this, and the client closes. Later drops are retried.
    /// </summary>
    public Task Ready => ready.Task;

    public ClientPhase Phase => closedBy != null ? ClientPhase.Closed : (ClientPhase)Check(troupe_client_status(Handle));

    internal uint Handle => Usable().Handle;

    internal int WordCount => words.Count;

    /// <summary>Sends one command as a person would type it, such as "equip robe". It runs once, however often the connection drops.</summary>
    public Task<Reply> CommandAsync(string line) => Request(() =>
    {
        fixed (byte* text = Utf8(line)) return troupe_client_command(Handle, text);
    });

    /// <summary>Sends one structured command, such as <c>new JsonData { ["command"] = "equip", ["item"] = id }</c>.</summary>
    public Task<Reply> SendAsync(JsonData command) => Request(() =>
    {
        fixed (byte* json = Utf8(command.ToString())) return troupe_client_send(Handle, json);
    });

    /// <summary>Picks a character from the lobby. After a refusal the client is in the lobby again.</summary>
    public Task JoinAsync(string name, Creation? create = null) => Begin<bool>(done =>
    {
        fixed (byte* text = Utf8(name), json = Utf8(create?.ToJson().ToString())) Check(troupe_client_join(Handle, text, json));
        joining = done;
    });

    /// <summary>From the lobby. When it completes, the status lists the characters without this one.</summary>
    public Task DeleteCharacterAsync(string name) => Begin<bool>(done =>
    {
        fixed (byte* text = Utf8(name)) Check(troupe_client_delete_character(Handle, text));
        accountChange = done;
    });

    /// <summary>Gives a guest's characters to the token's account, and logs in with the token from then on.</summary>
    public Task LinkAsync(string token) => Begin<bool>(done =>
    {
        fixed (byte* text = Utf8(token)) Check(troupe_client_link(Handle, text));
        accountChange = done;
    });

    /// <summary>For the next connection, since tokens expire.</summary>
    public void SetToken(string token)
    {
        fixed (byte* text = Utf8(token)) Check(troupe_client_set_token(Handle, text));
    }

    /// <summary>
    /// What the player holds from now on, in degrees. The facing defaults to the heading, and the speed to all that the
    /// gait allows; a speed of 0 stands. The head turns only when seated. The character is predicted from the next update.
    /// </summary>
    public void SetControls(
        double heading, Gait gait = Gait.Run, double speed = TROUPE_FULL_SPEED, double? facing = null, double headPitch = 0, double headYaw = 0) =>
        Check(troupe_client_set_controls(Handle, heading, facing ?? heading, (int)gait, speed, headPitch, headYaw));

    /// <summary>
    /// In a zone with reported movement, says each frame where your physics has put the character.
    /// Gives false after a join, a teleport or a correction: move it to where <see cref="ReadCharacters"/> now has it.
    /// </summary>
    public bool Report(Vec3 position, Vec3 velocity, bool airborne = false, bool swimming = false)
    {
        uint flags = (airborne ? TROUPE_REPORT_AIRBORNE : 0) | (swimming ? TROUPE_REPORT_SWIMMING : 0);
        int placed = Check(troupe_client_report(Handle, position.X, position.Y, position.Z, velocity.X, velocity.Y, velocity.Z, flags));
        session.Flush();
        return placed == 0;
    }

    /// <summary>All in view as of the last update, by rising entity: oneself predicted, the others interpolated.</summary>
    public Rows<Character> ReadCharacters()
    {
        Rows<Character> characters = scene.Read(Handle);
        GC.KeepAlive(session);
        return characters;
    }

    public ClientStatus ReadStatus() => new(Read("status"));

    public Sheet ReadSheet() => new(Read("sheet"));

    /// <summary>The names of those in view, sorted, one's own included.</summary>
    public IReadOnlyList<string> ReadWho() => Read("who").AsList().Select(name => name.AsText()).ToArray();

    /// <summary>By name, else oneself; at a confirmed tick of the last 10 s, else the latest.</summary>
    public Look ReadLook(string? name = null, long? tick = null) => ReadLook(name != null ? new JsonData { ["name"] = name } : new(), tick);

    public Look ReadLook(ulong entity, long? tick = null) => ReadLook(new JsonData { ["entity"] = entity }, tick);

    public IReadOnlyList<Thing> ReadThings() => Read("things").AsList().Select(json => new Thing(json)).ToArray();

    /// <summary>Null without a trade. "accept" agrees to the offers as they were last read.</summary>
    public Offers? ReadOffers() => Read("offers") is { Kind: JsonKind.Map } json ? new(json) : null;

    /// <summary>What the chest holds that "open CHEST" opened. Null once it is out of reach.</summary>
    public Chest? ReadChest() => Read("chest") is { Kind: JsonKind.Map } json ? new(json) : null;

    /// <summary>The map of a zone, else of the current one.</summary>
    public Zone ReadZone(string? key = null) => new(Read("zone", key != null ? new JsonData { ["key"] = key } : null));

    public IReadOnlyDictionary<string, JsonData> ReadZoneProperties() => Read("zone_properties").AsMap();

    /// <summary>It is built anew on each call, so keep it until <see cref="ZoneChanged"/> tells of new content.</summary>
    public Catalog ReadCatalog() => new(Read("catalog"));

    public IReadOnlyList<Usage> ReadHelp() => Read("help").AsList().Select(json => new Usage(json)).ToArray();

    /// <summary>The content that the client has now. It outlives the client, and is yours to dispose of.</summary>
    public TroupeContent ReadContent() => new(Check(troupe_client_content(Handle)));

    /// <summary>Any view of the C API, untyped.</summary>
    public JsonData Read(string view, JsonData? arguments = null) => Usable().Read(view, arguments);

    /// <summary>Hangs up, and fails the tasks that wait. The character lingers, unless the command "quit" came first.</summary>
    public void Dispose()
    {
        if (disposed) return;
        disposed = true;
        session.Dispose();
        End(null);
    }

    private Look ReadLook(JsonData arguments, long? tick)
    {
        if (tick != null) arguments["tick"] = tick.Value;
        return new(Read("look", arguments));
    }

    private Session Usable()
    {
        if (disposed) throw new ObjectDisposedException(nameof(TroupeClient));
        return Environment.CurrentManagedThreadId == owner
            ? session
            : throw new InvalidOperationException("A TroupeClient must be used on the thread that made it.");
    }

    private Task<Reply> Request(Func<int> send) => Begin<Reply>(done => requests.Add(Check(send()), done));

    // A refusal by the library fails the task, just as one by the server does.
    private Task<T> Begin<T>(Action<TaskCompletionSource<T>> start)
    {
        Usable();
        if (closedBy != null) return Task.FromException<T>(closedBy);
        var done = new TaskCompletionSource<T>();
        try
        {
            start(done);
        }
        catch (TroupeException refusal)
        {
            done.SetException(refusal);
        }
        return done.Task;
    }
}
